// Setting `textContent` gives a new node, however a script looks.
const element = document.body.appendChild(document.createElement("p"));
element.textContent = "one";
element.textContent = "two";
const old = element.firstChild;
element.textContent = "three";
console.log(old.data, old.isConnected, element.childNodes.length, element.innerHTML);
element.textContent = "four";
new MutationObserver((records) => console.log(records.map((record) => record.type).join())).observe(element, { childList: true, characterData: true, subtree: true });
element.textContent = "five";
