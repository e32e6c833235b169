const original = new Response("x", { headers: { a: "1" } });
original.clone().headers.set("a", "2");
console.log(original.headers.get("a"));
const form = new FormData();
form.append('na"me', "two\nlines");
(async () => {
  for (const body of [form, new URLSearchParams("a=1 2")]) {
    const response = new Response(body);
    const [type, boundary] = response.headers.get("content-type").split("; boundary=");
    console.log(type, JSON.stringify((await response.text()).replaceAll(boundary, "B")));
  }
})();
