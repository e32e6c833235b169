// The validity of controls, with Chromium's messages.
/* global form, first, second, third, outside, send, skip */
const flags = `valueMissing typeMismatch patternMismatch tooLong tooShort rangeUnderflow rangeOverflow stepMismatch badInput
  customError valid`.split(/\s+/);

function describeControl(html, values = [undefined]) {
  for (const value of values) {
    document.body.innerHTML = html;
    const control = document.querySelector("#control") ?? document.body.firstChild;
    if (value !== undefined) control.value = value;
    const state = flags.filter((flag) => control.validity[flag]).join();
    console.log(html, JSON.stringify(control.value ?? ""), state, control.willValidate, control.checkValidity(), control.validationMessage);
  }
}

describeControl("<input required>", ["", " ", "a"]);
describeControl("<textarea required pattern=a></textarea>", ["", "b"]);
describeControl("<input type=checkbox required>");
describeControl("<input type=checkbox required checked>");
describeControl("<input type=file required>");
describeControl("<input type=radio name=a><input type=radio name=a required>");
describeControl("<input type=radio name=a required><input type=radio name=a checked>");
describeControl("<select required><option value=''>a<option>b</select>", ["", "b", "c"]);
describeControl("<select required><option>a<option value='' selected>b</select>");
describeControl("<select required multiple><option>a</select>", [undefined, "a"]);
describeControl("<input type=email>", ["", "x", "a@b", " a@b.c ", "a@", "@b", "a@b@c", "a b@c", "a@b_c", "a@b..c", "a@-b", "a@b,c@d"]);
describeControl("<input type=email multiple pattern='.@.'>", ["a@b , c@d", "a@b,", "a@b,cc@d"]);
describeControl("<input type=URL>", ["", "x", "a:b", " http://a ", "http://", "//a"]);
describeControl("<input pattern='\\d+|a'>", ["", "12", "a", "1a"]);
describeControl("<input pattern='[\\p{L}--[a-z]]'>", ["É", "a"]);
describeControl("<input pattern='a)(b'>", ["x"]);
describeControl("<input type=number pattern=1>", ["2"]);
describeControl("<input minlength=2 maxlength=3>", ["a", "abcd"]);
describeControl("<input type=number min=1 max=5>", ["", "0", "1", "5", "9", "1.5", "x", "+2", "2.", ".5e1", "Infinity"]);
describeControl("<input type=number step=0.1>", ["0.3", "0.35", "-1.1", "1000000.7"]);
describeControl("<input type=number step=any min=x>", ["0.35"]);
describeControl("<input type=number step=2 value=1>", ["3", "4"]);
describeControl("<input type=number step=-2 min=0.5 max=2>", ["1.5", "1.75"]);
describeControl("<input type=number min=2 max=2>", ["1", "3"]);
describeControl("<input type=range min=1 max=5 required>", ["9"]);
describeControl("<input type=date min=2020-01-10 max=2020-03-01 required>", ["2020-02-29", "2021-02-29", "2020-1-10"]);
for (const html of ["readonly", "disabled", "type=hidden", "type=button", "type=reset", "type=submit"]) {
  describeControl(`<input required ${html}>`);
}
describeControl("<fieldset disabled><input id=control required></fieldset>");
describeControl("<fieldset disabled><legend><input id=control required></legend></fieldset>");
describeControl("<datalist><input id=control required></datalist>");
for (const html of ["<fieldset><input required></fieldset>", "<output></output>", "<button></button>"]) describeControl(html);

// Chromium formats dates for its locale in these messages, so only the flags are compared.
for (const [attributes, values] of [
  ["type=date min=2020-01-10 max=2020-03-01 step=2", ["2020-01-08", "2020-01-11", "2020-02-29", "2020-03-02"]],
  ["type=month min=2020-01 step=3", ["2019-10", "2020-02", "2021-01", "2021-13"]],
  ["type=week max=2020-W53", ["2020-W53", "2021-W01", "2021-W53"]],
  ["type=time min=22:00 max=06:00", ["23:00", "12:00", "05:00:30", "24:00"]],
  ["type=datetime-local min=2020-01-01T10:00", ["2020-01-01T09:59", "2020-01-01T10:01", "2020-01-01"]],
]) {
  document.body.innerHTML = `<input ${attributes}>`;
  const control = document.body.firstChild;
  for (const value of values) {
    control.value = value;
    console.log(attributes, control.value, flags.filter((flag) => control.validity[flag]).join());
  }
}

document.body.innerHTML = `<form id=form><input id=first required><input id=second type=email value=x><input id=third>
  <button id=send></button><button id=skip formnovalidate></button></form><input id=outside form=form pattern=a value=b>`;
form.addEventListener("invalid", (event) => console.log("invalid", event.target.id, event.bubbles, event.cancelable), true);
outside.oninvalid = () => console.log("invalid outside");
form.onsubmit = (event) => {
  event.preventDefault();
  console.log("submit", event.submitter?.id ?? "");
};
console.log(form.checkValidity(), document.activeElement.tagName);
first.oninvalid = (event) => event.preventDefault();
console.log(form.reportValidity(), document.activeElement.id);
send.click();
skip.click();
first.value = "a";
second.value = "a@b";
outside.value = "a";
const { validity } = third;
third.setCustomValidity("Taken");
console.log(validity === third.validity, validity.customError, third.validationMessage, third.reportValidity(), document.activeElement.id);
form.requestSubmit();
form.noValidate = true;
form.requestSubmit();
form.noValidate = false;
third.setCustomValidity("");
send.click();
console.log(validity.valid, String(validity), outside.pattern, outside.minLength, skip.formNoValidate);
