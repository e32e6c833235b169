// Values that a page could get wrong without noticing.
/* global form, list, dialog, fixed, paragraph */
document.body.innerHTML = `<form id="form"><select id="list" name="letter" multiple><option selected>a<option>b<option selected>c</select></form>
  <dialog id="dialog">Closed</dialog><div id="fixed" style="position: fixed; top: 0; height: 10px; width: 10px"></div>
  <div style="height: 3000px"></div><p id="paragraph">a<span style="display: none">b</span><br>c</p>`;

console.log(new Date(2020, 0, 2, 15, 4, 5).toLocaleTimeString().replace(/\s/, " "));
console.log(new Date("2020/1/2 10:00").getHours(), new Date("Jan 2, 2020").getDate(), new Date("2020-1-2 10:00").getHours());
console.log(new TextDecoder("gbk").decode(new Uint8Array([0xc4, 0xe3])));
console.log(1234567n.toLocaleString(), (-1000n).toLocaleString(), [1234.5, 10000n].toLocaleString());

const describeList = () => [list.type, list.value, list.selectedIndex, new FormData(form).getAll("letter")].join(" ");
console.log(describeList(), [...list.options].filter((option) => option.selected).length);
list.options[1].selected = true;
list.options[0].selected = false;
console.log(describeList(), list.selectedOptions.length);
list.value = "a";
console.log(describeList());

console.log(dialog.offsetHeight, JSON.stringify(paragraph.innerText));
scrollTo(0, 500);
console.log(fixed.getBoundingClientRect().top);

console.log(JSON.stringify(document.cookie));
for (const cookie of ["a=1", " b = 2 ; path=/", "c=3; max-age=60", "b=4", "a=; expires=Thu, 01 Jan 1970 00:00:00 GMT", "c=; max-age=0", "d=5; HttpOnly"]) {
  document.cookie = cookie;
  console.log(document.cookie);
}

const canvas = document.createElement("canvas");
console.log(canvas.getContext("2d").filter, canvas.getContext("unknown") === null);
for (const type of ["image/jpeg", "IMAGE/WEBP", "image/bmp", undefined]) console.log(canvas.toDataURL(type).slice(0, 27));

let depth = 0;
try {
  (function recurse() {
    depth++;
    recurse();
  })();
} catch {
  // The stack has overflowed.
}
console.log(depth > 9000);
