const shopper = document.getElementById("shopper");

window.getSupportToken = async () => {
  const response = await fetch(shopper.action, { method: "POST", body: new FormData(shopper) });
  return (await response.json()).token;
};

// Like a real shop, this one remembers who is signed in from page to page.
shopper.elements.customer.value = sessionStorage.getItem("demo-shopper") ?? "";
shopper.addEventListener("change", () => {
  sessionStorage.setItem("demo-shopper", shopper.elements.customer.value);
  window.SupportChat.refresh();
});
