// Workloads that calibrate the virtual clock. Each one builds its input and returns the function that is timed.

let seed = 1;
const getRandom = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
const createArray = (length, createItem) => Array.from({ length }, (_, index) => createItem(index));
const createWord = () => Math.floor(getRandom() * 2e9).toString(36);
const createText = (wordCount) => createArray(wordCount / 500, () => createArray(500, createWord).join(' ')).join('\n');
const createRows = (count) => createArray(count, (id) => ({ id, name: createWord(), tags: ['a', 'b'], price: id / 8 }));
const createContainer = (html = '') => {
  const container = document.body.appendChild(document.createElement('div'));
  container.innerHTML = html;
  return container;
};
const createCanvas = (width, height) => {
  const context = Object.assign(document.createElement('canvas'), { width, height }).getContext('2d');
  for (let index = 0; index < 300; index++) {
    context.fillStyle = `hsl(${index * 7} 70% 50%)`;
    context.fillRect(getRandom() * width, getRandom() * height, 90, 60);
  }
  context.getImageData(0, 0, 1, 1);
  return context;
};
const repeat = (count, action) => () => {
  for (let index = 0; index < count; index++) globalThis.result = action(index);
};

const workloads = {
  // Script
  emptyLoop: () => () => {
    let sum = 0;
    for (let index = 0; index < 2e7; index++) sum = (sum + index) | 0;
    return sum;
  },
  fibonacci() {
    const getFibonacci = (n) => (n < 2 ? n : getFibonacci(n - 1) + getFibonacci(n - 2));
    return () => getFibonacci(30);
  },
  mathFunctions: () => () => {
    let sum = 0;
    for (let index = 0; index < 1e6; index++) sum += Math.sin(index) * Math.exp(-index / 1e6);
    return sum;
  },
  randomNumbers: () => repeat(2e6, () => Math.random()),
  gravity() {
    const count = 700;
    const [x, y] = [0, 1].map(() => Float64Array.from({ length: count }, getRandom));
    const [vx, vy] = [0, 1].map(() => new Float64Array(count));
    return () => {
      for (let i = 0; i < count; i++) {
        for (let j = 0; j < count; j++) {
          const dx = x[j] - x[i];
          const dy = y[j] - y[i];
          const squaredDistance = dx * dx + dy * dy + 0.01;
          const force = 1 / (squaredDistance * Math.sqrt(squaredDistance));
          vx[i] += dx * force;
          vy[i] += dy * force;
        }
      }
    };
  },
  sieve: () => () => {
    const isComposite = new Uint8Array(3e6);
    for (let n = 2; n < 3e6; n++) {
      if (!isComposite[n]) for (let multiple = n * 2; multiple < 3e6; multiple += n) isComposite[multiple] = 1;
    }
  },
  objectAllocation: () => () => {
    const points = [];
    for (let index = 0; index < 5e5; index++) points.push({ x: index, y: index / 3, parts: [index] });
    return points;
  },
  arrayCallbacks() {
    const rows = createRows(5e4);
    return repeat(10, () => rows.filter((row) => row.id % 3).map((row) => row.price * 2).reduce((a, b) => a + b));
  },
  mapInsertion() {
    const words = createArray(2e5, createWord);
    return () => {
      const counts = new Map();
      for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    };
  },
  setFromArray() {
    const numbers = createArray(3e5, () => Math.floor(getRandom() * 1e6));
    return () => [...new Set(numbers)];
  },
  arraySpread: () => () => createArray(6000, (index) => index).reduce((all, item) => [...all, item], []),
  objectSpread: () => () => createArray(1000, createWord).reduce((all, word) => ({ ...all, [word]: 1 }), {}),
  objectEntries() {
    const table = Object.fromEntries(createArray(2e4, (index) => [createWord(), index]));
    return repeat(5, () => Object.entries(table));
  },
  bigIntFactorial: () => () => {
    let product = 1n;
    for (let factor = 2n; factor < 15000n; factor++) product *= factor;
    return product;
  },
  dateFormatting: () => repeat(5e4, (index) => new Date(index * 1e7).toISOString()),

  // JSON
  jsonParseObjects() {
    const text = JSON.stringify(createRows(1e5));
    return () => JSON.parse(text);
  },
  jsonParseNumbers() {
    const text = JSON.stringify(createArray(4e5, getRandom));
    return () => JSON.parse(text);
  },
  jsonParseStrings() {
    const text = JSON.stringify(createArray(200, () => createArray(500, createWord).join(' ')));
    return repeat(30, () => JSON.parse(text));
  },
  jsonStringifyObjects() {
    const rows = createRows(1e5);
    return () => JSON.stringify(rows);
  },
  jsonLargeRoundTrip() {
    const text = `[${'{"id":12345,"name":"some product name","tags":["a","b"],"price":12.5},'.repeat(3e5)}0]`;
    return () => JSON.stringify(JSON.parse(text));
  },
  jsonSmallRoundTrips() {
    const [row] = createRows(1);
    return repeat(5e4, () => JSON.parse(JSON.stringify(row)));
  },

  // Arrays
  sortWithComparator() {
    const numbers = createArray(2e5, getRandom);
    return () => numbers.sort((a, b) => a - b);
  },
  sortStrings() {
    const words = createArray(1e5, createWord);
    return () => words.sort();
  },
  sortIntegersAsStrings() {
    const numbers = createArray(1e5, () => Math.floor(getRandom() * 1e6));
    return () => numbers.sort();
  },
  sortSorted() {
    const rows = createRows(1e5);
    return repeat(5, () => rows.sort((a, b) => a.id - b.id));
  },
  arrayIncludes() {
    const words = createArray(4000, createWord);
    return () => words.filter((word, index) => words.indexOf(word) === index);
  },
  arrayIncludesIntegers() {
    const numbers = createArray(1e5, (index) => index);
    return repeat(600, () => numbers.includes(-1));
  },
  arrayCopies() {
    const numbers = createArray(1e5, (index) => index);
    return repeat(100, () => numbers.slice().concat(numbers).reverse());
  },
  arrayUnshift: () => () => {
    const items = [];
    for (let index = 0; index < 2e4; index++) items.unshift(index);
  },
  arrayFill: () => repeat(10, () => new Array(1e6).fill(0)),
  arrayJoin() {
    const words = createArray(1e5, createWord);
    return repeat(10, () => words.join(','));
  },

  // Typed arrays
  typedSort() {
    const numbers = Float32Array.from(createArray(4e5, getRandom));
    return () => numbers.sort();
  },
  typedSortLarge() {
    const base = Float64Array.from({ length: 2000 }, getRandom);
    const numbers = new Float64Array(2e6);
    for (let index = 0; index < 1000; index++) numbers.set(base.map((value) => value + 1e-9 * index), index * 2000);
    return () => numbers.sort();
  },
  typedCopies() {
    const source = new Float64Array(1e6).fill(1);
    const target = new Float64Array(1e6);
    return repeat(40, () => target.set(source));
  },
  typedFill() {
    const bytes = new Uint8Array(8e6);
    return repeat(60, (index) => bytes.fill(index));
  },
  typedSlice() {
    const numbers = new Int32Array(2e6).fill(1);
    return repeat(10, () => numbers.slice());
  },

  // Strings and regular expressions
  stringSplit() {
    const text = createText(1e5);
    return repeat(5, () => text.split(' '));
  },
  stringReplaceAll() {
    const text = createText(1e5);
    return repeat(30, () => text.replaceAll('a', 'AA').indexOf('?'));
  },
  stringUpperCase() {
    const text = createText(1e5);
    return repeat(100, () => text.toUpperCase());
  },
  stringSearch() {
    const text = createText(1e5);
    return repeat(100, (index) => text.includes(`absent${index}`));
  },
  stringConcatenation: () => () => {
    let html = '';
    for (let index = 0; index < 2e5; index++) html += `<li>${index}</li>`;
    return html.indexOf('?');
  },
  uriEncoding() {
    const text = createText(1e5);
    return repeat(5, () => decodeURIComponent(encodeURIComponent(text)));
  },
  regexMatch() {
    const text = createText(1e5);
    return repeat(5, () => text.match(/\w+/g));
  },
  regexReplace() {
    const text = createText(1e5);
    return repeat(5, () => text.replace(/(\d+)([a-f])/g, '$2$1'));
  },
  regexScan() {
    const text = createText(1e5);
    return repeat(5, () => /[a-z]+@[a-z]+\.com/.test(text));
  },
  regexSmallInputs() {
    const words = createArray(1000, createWord);
    return repeat(3e5, (index) => /^[a-z]\w*\d$/.test(words[index % 1000]));
  },
  regexBacktracking: () => () => /^(a+)+$/.test(`${'a'.repeat(21)}b`),

  // Bindings
  structuredCloneObjects() {
    const rows = createRows(3e4);
    return () => structuredClone(rows);
  },
  structuredCloneBuffer() {
    const numbers = new Float64Array(2e6).fill(1);
    return repeat(3, () => structuredClone(numbers));
  },
  textEncoding() {
    const text = `${createText(1e5)}é`;
    return repeat(30, () => new TextDecoder().decode(new TextEncoder().encode(text)));
  },
  base64() {
    const text = createText(1e5);
    return repeat(20, () => atob(btoa(text)));
  },
  localStorageWrites() {
    const text = createText(5e4);
    return repeat(30, (index) => localStorage.setItem('key', index + text));
  },
  urlParsing: () => repeat(2e4, (index) => new URL(`https://example.com/a/${index}?b=${index}`).pathname),
  eventDispatch() {
    const container = createContainer();
    container.addEventListener('ping', () => {});
    return repeat(3e4, () => container.dispatchEvent(new Event('ping', { bubbles: true })));
  },

  // The document
  htmlParsing() {
    const html = '<li class="row"><a href="#top">link</a> some <b>text</b></li>'.repeat(1e4);
    return () => (document.createElement('ul').innerHTML = html);
  },
  htmlDocumentParsing() {
    const html = createArray(5000, () => `<p>${createArray(30, createWord).join(' ')}</p>`).join('');
    return repeat(3, () => new DOMParser().parseFromString(html, 'text/html'));
  },
  htmlAppending() {
    const container = createContainer();
    return repeat(300, (index) => (container.innerHTML += `<p class="row">row <b>${index}</b></p>`));
  },
  htmlSerializing() {
    const container = createContainer('<p class="row">some <b>text</b></p>'.repeat(2000));
    return repeat(20, () => container.innerHTML);
  },
  elementCreation() {
    const container = createContainer();
    return repeat(2e4, (index) => {
      const row = document.createElement('div');
      row.className = 'row';
      row.textContent = `row ${index}`;
      container.appendChild(row);
    });
  },
  nodeCloning() {
    const container = createContainer('<p class="row">some <b>text</b></p>'.repeat(1000));
    return repeat(20, () => container.cloneNode(true));
  },
  selectorQueries() {
    createContainer('<p class="row">some <b>text</b></p>'.repeat(2000));
    return repeat(300, () => document.querySelectorAll('div p.row > i'));
  },
  styleWrites() {
    const rows = [...createContainer('<div></div>'.repeat(1000)).children];
    return repeat(4e4, (index) => (rows[index % 1000].style.transform = `translateX(${index}px)`));
  },

  // Style and layout
  layoutParagraphs() {
    const container = createContainer(createArray(1000, () => `<p>${createArray(60, createWord).join(' ')}</p>`).join(''));
    container.hidden = true;
    return () => {
      container.hidden = false;
      return container.offsetHeight;
    };
  },
  layoutTable() {
    const container = createContainer();
    const html = `<table>${createArray(600, (row) => `<tr>${`<td>cell ${row}</td>`.repeat(6)}</tr>`).join('')}</table>`;
    return () => {
      container.innerHTML = html;
      return container.offsetHeight;
    };
  },
  layoutFlexRows() {
    const container = createContainer();
    const html = '<div style="display:flex"><span>cell one</span><span>cell two</span><b>three</b></div>'.repeat(3000);
    return () => {
      container.innerHTML = html;
      return container.offsetHeight;
    };
  },
  layoutEmptyBoxes() {
    const container = createContainer();
    return () => {
      container.innerHTML = '<div style="height:2px"></div>'.repeat(1e4);
      return container.offsetHeight;
    };
  },
  layoutThrashing() {
    const rows = [...createContainer('<div>row</div>'.repeat(400)).children];
    return repeat(400, (index) => (rows[index].style.height = `${rows[index].offsetHeight + 1}px`));
  },
  layoutResizing() {
    const container = createContainer(`<p>${createArray(40, createWord).join(' ')}</p>`.repeat(300));
    return repeat(20, (index) => {
      container.style.width = `${300 + index * 7}px`;
      return container.offsetHeight;
    });
  },
  layoutSmallChange() {
    createContainer('<p>some <b>text</b></p>'.repeat(1500));
    const label = createContainer();
    return repeat(300, (index) => {
      label.textContent = index;
      return label.offsetHeight;
    });
  },
  styleInheritance() {
    const container = createContainer('<p>some <b>text</b></p>'.repeat(1500));
    return repeat(10, (index) => {
      container.style.color = `rgb(${index} 0 0)`;
      return container.offsetHeight;
    });
  },

  // Canvas
  canvasCommands() {
    const context = createCanvas(400, 300);
    return repeat(3e4, (index) => {
      context.beginPath();
      context.arc(index % 400, index % 300, 2, 0, 7);
      context.fill();
    });
  },
  canvasReadback() {
    const context = createCanvas(1000, 1000);
    return repeat(10, () => context.putImageData(context.getImageData(0, 0, 1000, 1000), 0, 0));
  },
  canvasShadowReadback() {
    const context = createCanvas(800, 600);
    return () => {
      Object.assign(context, { shadowBlur: 40, shadowColor: 'red' });
      for (let index = 0; index < 30; index++) {
        context.beginPath();
        context.arc(400 + index, 300, 150, 0, 7);
        context.fill();
      }
      return context.getImageData(0, 0, 1, 1);
    };
  },
  imageEncoding() {
    const context = createCanvas(1600, 1200);
    return () => context.canvas.toDataURL();
  },

  // Mixed programs
  csvParsing() {
    const csv = createArray(3e4, (id) => `${id},${createWord()}, ${getRandom().toFixed(3)}`).join('\n');
    return () => csv.split('\n').map((line) => line.split(',')).map(([id, name, value]) => ({ id: +id, name, value: parseFloat(value) }));
  },
  searchFilter() {
    const names = createArray(5e4, () => `${createWord()} ${createWord()}`.toUpperCase());
    return repeat(10, (index) => names.filter((name) => name.toLowerCase().includes(`a${index}`)));
  },
  sortRowsByName() {
    const rows = createRows(5e4);
    return () => rows.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  },
  wordFrequencies() {
    const text = createText(1e5);
    return () => {
      const counts = {};
      for (const word of text.split(/\s+/)) counts[word.slice(0, 3)] = (counts[word.slice(0, 3)] || 0) + 1;
      return Object.entries(counts).sort((a, b) => b[1] - a[1]);
    };
  },
  markdownRendering() {
    const text = createArray(1e4, () => `**${createWord()}** and <${createWord()}> in \`${createWord()}\` text`).join('\n');
    return repeat(3, () => text
      .replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`)
      .replace(/\*\*(.+?)\*\*/g, '<b>$1</b>')
      .replace(/`([^`]+)`/g, '<code>$1</code>')
      .trim());
  },
  matchAllNumbers() {
    const text = createText(2e5);
    return () => [...text.matchAll(/\d{2,}/g)];
  },
  reverseString() {
    const text = createText(1e5);
    return () => [...text].reverse().join('');
  },
  repeatAndHash: () => () => {
    const text = 'abcdefghij'.repeat(3e5);
    let hash = 0;
    for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
    return hash;
  },
  editDistance() {
    const [left, right] = [0, 1].map(() => createArray(150, createWord).join(''));
    return () => {
      let previous = createArray(right.length + 1, (index) => index);
      for (let i = 1; i <= left.length; i++) {
        const current = [i];
        for (let j = 1; j <= right.length; j++) {
          current[j] = Math.min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (left[i - 1] === right[j - 1] ? 0 : 1));
        }
        previous = current;
      }
    };
  },
  pixelFilter() {
    const context = createCanvas(1200, 900);
    return () => {
      const image = context.getImageData(0, 0, 1200, 900);
      const { data } = image;
      for (let index = 0; index < data.length; index += 4) {
        data[index] = data[index + 1] = data[index + 2] = 0.3 * data[index] + 0.6 * data[index + 1] + 0.1 * data[index + 2];
      }
      context.putImageData(image, 0, 0);
    };
  },
  typedConversion() {
    const numbers = createArray(1e6, getRandom);
    return repeat(5, () => Array.from(new Float32Array(numbers)));
  },
  typedReduce() {
    const numbers = Float64Array.from(createArray(1e6, getRandom));
    return () => numbers.map((value) => value * 2).reduce((a, b) => a + b);
  },
  prettyJson() {
    const tree = (depth) => (depth ? { label: createWord(), children: createArray(5, () => tree(depth - 1)) } : null);
    const root = tree(7);
    return () => JSON.stringify(root, null, 2);
  },
  cloneMap() {
    const table = new Map(createArray(5e4, (index) => [createWord(), { index, date: new Date(index) }]));
    return () => structuredClone(table);
  },
  templateList() {
    const container = createContainer();
    const rows = createRows(2000);
    return () => {
      container.innerHTML = rows.map((row) => `<label><input type=checkbox> ${row.name} <i>${row.price}</i></label><br>`).join('');
      return container.scrollHeight;
    };
  },
  classToggle() {
    createContainer('<style>.wide p { padding: 4px 20px; font-weight: bold }</style>');
    const container = createContainer(createArray(1500, () => `<p>${createWord()} ${createWord()}</p>`).join(''));
    return repeat(4, () => {
      container.classList.toggle('wide');
      return container.getBoundingClientRect();
    });
  },
  appendAndMeasure() {
    const container = createContainer();
    return repeat(600, (index) => {
      container.insertAdjacentHTML('beforeend', `<div>message ${index}</div>`);
      return container.scrollHeight;
    });
  },
  jpegEncoding() {
    const context = createCanvas(2000, 1500);
    return () => context.canvas.toDataURL('image/jpeg');
  },
};

// Prints the duration of one workload in milliseconds, once its input has been laid out.
globalThis.runWorkload = (name) => {
  const run = workloads[name]();
  requestAnimationFrame(() => setTimeout(() => {
    const start = performance.now();
    globalThis.result = run();
    console.log(performance.now() - start);
  }, 100));
};
globalThis.workloadNames = Object.keys(workloads);
