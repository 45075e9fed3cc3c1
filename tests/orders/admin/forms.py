from bs4 import BeautifulSoup
from django.urls import reverse


def url_of(row, action="change"):
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_{action}", args=[row.pk])


def opened(client, row, **query):
    """What a browser would send from the row's page."""
    page, form = BeautifulSoup(client.get(url_of(row), query).text, "html.parser").find(id="content-main"), {}
    for field in page.find_all("input", attrs={"name": True}):
        if field["type"] != "submit" and (field["type"] != "checkbox" or field.has_attr("checked")):
            form[field["name"]] = field.get("value", "on" if field["type"] == "checkbox" else "")
    form |= {area["name"]: area.text.removeprefix("\n") for area in page.find_all("textarea")}
    return form | {option.parent["name"]: option["value"] for option in page.find_all("option", selected=True)}


def edit(client, row, changes):
    return client.post(url_of(row), opened(client, row) | changes)


def words_on(client, url, **headers):
    return BeautifulSoup(client.get(url, headers=headers).text, "html.parser").find(id="content").get_text(" ")
