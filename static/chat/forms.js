import { el } from "./dom.js";

const REGION_NAMES = new Intl.DisplayNames(document.documentElement.lang, { type: "region" });

/** Each field is `{nodes, value()}`. The server says which kind each argument takes, and gives its value or choices. */
const KINDS = {
  text: inputField,
  number: inputField,
  date: inputField,
  yes_no: yesNoField,
  choice: choiceField,
  address: addressField,
  units: unitsField,
};

export function changeForm(title, form, { onSubmit, onCancel, submit = gettext("Review the change") }) {
  const fields = form._fields.map((field) => [field.name, KINDS[field.kind](form[field.name], field)]);
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(() => Object.fromEntries(fields.map(([name, field]) => [name, field.value()])));
  };
  return el(
    "form",
    { class: "change-form", "aria-label": title, onsubmit },
    el("h4", {}, title),
    fields.flatMap(([, field]) => field.nodes),
    el(
      "div",
      { class: "buttons" },
      el("button", { class: "primary" }, submit),
      el("button", { type: "button", onclick: onCancel }, gettext("Back")),
    ),
  );
}

const select = (choices) => el("select", {}, choices.map(({ id, label, selected }) => new Option(label, id ?? "", selected, selected)));

function inputField(value, { kind, label, required, limits }) {
  const input = el("input", { type: kind, value, required, ...limits });
  const read = () => (kind === "number" ? input.valueAsNumber : input.value);
  // An empty field is left out, so that the argument's default applies, unless a text was rubbed out.
  const empty = kind === "text" && value ? "" : undefined;
  return { nodes: [el("label", {}, label, input)], value: () => (input.value ? read() : empty) };
}

function yesNoField(checked, { label }) {
  const input = el("input", { type: "checkbox", checked });
  return { nodes: [el("label", { class: "tick" }, input, label)], value: () => input.checked };
}

function choiceField(choices, { label, required }) {
  const input = Object.assign(select(choices), { required });
  return { nodes: choices.length ? [el("label", {}, label, input)] : [], value: () => choices[input.selectedIndex]?.id ?? undefined };
}

function unitsField(lines, { label: heading, limits }) {
  const rows = lines.map(({ sku, label, count, choices }) => {
    const input = choices.length ? select([{ label: gettext("Keep as it is") }, ...choices]) : el("input", { type: "checkbox" });
    const amount = el("input", { type: "number", min: 1, max: count, value: 1, required: true });
    const node = el(
      "div",
      { class: "unit" },
      choices.length ? el("label", {}, label, input) : el("label", { class: "tick" }, input, label),
      count > 1 && el("label", {}, gettext("Quantity"), amount),
    );
    const unit = () => (choices.length ? input.value && { sku, new_sku: input.value } : input.checked && sku);
    return { node, units: () => Array(Number(amount.value)).fill(unit()).filter(Boolean) };
  });
  const value = () => {
    const units = rows.flatMap((row) => row.units());
    if (!units.length && limits.min !== 0) throw new Error(gettext("Choose at least one item."));
    return units;
  };
  return { nodes: [...(heading ? [el("p", { class: "hint" }, heading)] : []), ...rows.map((row) => row.node)], value };
}

function addressField({ current, countries, required }) {
  const parts = {
    name: [gettext("Recipient"), "name"],
    phone: [gettext("Phone"), "tel"],
    region: [gettext("Province or state"), "address-level1"],
    city: [gettext("City"), "address-level2"],
    district: [gettext("District"), "address-level3"],
    postal_code: [gettext("Postal code"), "postal-code"],
    line1: [gettext("Street and number"), "address-line1"],
    line2: [gettext("Flat, floor or building"), "address-line2"],
    company: [gettext("Company"), "organization"],
  };
  const named = countries.map((id) => ({ id, label: REGION_NAMES.of(id) }));
  const country = select(named.sort((a, b) => a.label.localeCompare(b.label, document.documentElement.lang)));
  country.value = current.country ?? (document.documentElement.lang === "en" ? "US" : "CN");
  const inputs = { country };
  const nodes = Object.entries(parts).map(([part, [label, autocomplete]]) => {
    inputs[part] = el("input", { autocomplete, maxlength: 200, value: current[part], type: part === "phone" && "tel" });
    return el("label", { class: !["line1", "line2", "company"].includes(part) && "half" }, label, inputs[part]);
  });
  const fitCountry = () => {
    const inChina = country.value === "CN";
    const needed = [...(required[country.value] ?? []), ...(inChina ? ["name", "phone"] : [])];
    for (const part in parts) inputs[part].required = needed.includes(part);
    inputs.district.parentElement.hidden = !inChina && !inputs.district.value;
  };
  country.addEventListener("change", fitCountry);
  fitCountry();
  return {
    nodes: [el("label", {}, gettext("Country"), country), ...nodes],
    value: () => Object.fromEntries(Object.entries(inputs).map(([part, input]) => [part, input.value.trim()])),
  };
}
