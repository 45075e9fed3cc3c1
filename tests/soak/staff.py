"""A supervisor, who works through the desk's own pages."""

import re
from collections import Counter, defaultdict

from bs4 import BeautifulSoup

from tests.soak.marks import owner_of
from tests.soak.web import Browser

EMAIL, PASSWORD = "sue@shop.example", "a long and unusual password"


class Supervisor:
    def __init__(self, world):
        self.world, self.shop, self.browser = world, world.shop, Browser(world.stack)
        self.decisions = defaultdict(set)  # The customers, by what was decided.
        invitation = world.stack.manage("add_staff", EMAIL, "--role", "supervisor").split()[-1]
        form = self.browser.request("GET", invitation).url
        login = self.browser.submit(form, new_password1=PASSWORD, new_password2=PASSWORD).url
        self.browser.submit(login, username=EMAIL, password=PASSWORD, next="/admin/requests/")

    def work_until(self, ended):
        while not ended.wait(5):
            with self.world.noting_a_failed_request():
                self.clear_the_desk()

    def clear_the_desk(self):
        for task in self.open("/admin/requests/").select("article"):
            self.decide(task)
        for link in self.open("/admin/orders/return/?status__exact=requested").select("#result_list tbody th a"):
            self.decisions["reports accepted"].add(customer_in(link))
            self.browser.submit(link["href"], decision="accept")

    def open(self, url):
        return BeautifulSoup(self.browser.request("GET", url).text, "html.parser")

    def decide(self, task):
        """A task with none of these buttons is left, and so the run does not come to rest."""
        customer, url, looked = customer_in(task), task.form["action"], task.select_one("[name=looked_after]")
        if looked and self.shop.gateway[customer]:
            self.decisions["refunds in doubt that had been paid"].add(customer)
            self.browser.submit(url, act="done", looked_after=looked["value"])
            self.shop.record_by_hand(customer)
        elif looked:
            self.decisions["refunds in doubt that were sent again"].add(customer)
            self.browser.submit(url, act="again", looked_after=looked["value"])
        elif task.select_one("[value=approve]"):
            self.decisions["refunds approved"].add(customer)
            self.browser.submit(url, act="approve")
        elif task.select_one("[value=again]"):
            self.decisions["changes tried again"].add(customer)
            self.browser.submit(url, act="again")

    def has_agreed_to(self, customer):
        return customer in self.decisions["refunds approved"] | self.decisions["reports accepted"]

    def tally(self):
        return Counter({decision: len(customers) for decision, customers in self.decisions.items()})


def customer_in(element):
    return owner_of(re.search(r"order-\d+", element.text)[0])
