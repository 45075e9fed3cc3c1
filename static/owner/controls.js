// The buttons inside a setting's control. A secret is made up here, so the server never has to show one.

const SIGNS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

function generate(button) {
  const secret = button.closest(".secret");
  const input = secret.querySelector("input");
  const random = Array.from(crypto.getRandomValues(new Uint32Array(32)), (number) => SIGNS[number % SIGNS.length]);
  input.type = "text";
  input.autocomplete = "off";
  input.value = button.dataset.generate.replace("{}", random.join(""));
  input.focus();
  input.select();
  secret.querySelector("[role=status]").hidden = false;
}

function addShift(button) {
  const shift = button.closest(".shift").cloneNode(true);
  for (const input of shift.querySelectorAll("input")) input.value = "";
  button.closest(".shifts").append(shift);
  shift.querySelector("input").focus();
}

function removeShift(button) {
  button.closest(".shifts").querySelector("[data-add-shift]").focus();
  button.closest(".shift").remove();
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-generate]")) generate(target);
  else if (target.matches("[data-add-shift]")) addShift(target);
  else if (target.matches("[data-remove-shift]")) removeShift(target);
});
