"""A customer's mail program, to try e-mail with no set-up. Routed by `config.demo_urls` alone."""

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy

from support_bot.chat.conversations import MAX_MESSAGE_LENGTH
from support_bot.demo import mailbox
from support_bot.lib.sandbox import sandboxed
from support_bot.models import ChannelMessage

# Each has an address and a name, and a first mail to start from.
SENDERS = {
    "emma@example.com": ("Emma Carter", "Order E5110", "Please cancel order E5110."),
    "lin@example.com": ("林晓", "订单 A2024", "我的订单 A2024 到哪了？"),
    "stranger@example.net": (gettext_lazy("A stranger"), "Returns", "What is your return policy?"),
}


class MailForm(forms.Form):
    subject = forms.CharField(label=gettext_lazy("Subject"), max_length=200, required=False)
    text = forms.CharField(label=gettext_lazy("Your message"), max_length=MAX_MESSAGE_LENGTH)
    answers = forms.IntegerField(required=False)

    def clean_subject(self) -> str:
        return " ".join(self.cleaned_data["subject"].split())


def page(request: HttpRequest) -> HttpResponse:
    address = request.GET.get("as", "emma@example.com")
    if address not in SENDERS:
        raise Http404
    threads, form = mailbox.threads_of(address), MailForm(request.POST or None)
    if form.is_valid():
        send(form, address)
        return redirect(request.get_full_path())
    _name, subject, text = SENDERS[address]
    context = {
        "senders": {each: name for each, (name, _subject, _text) in SENDERS.items()},
        "address": address,
        "shop_address": settings.DEFAULT_FROM_EMAIL,
        "form": form,
        "example": {} if threads else {"subject": subject, "text": text},
        "threads": threads,
        "draft": ChannelMessage.objects.drafts().filter(address=address).last(),
        "max_length": MAX_MESSAGE_LENGTH,
    }
    return render(request, "demo/mail.html", context, status=400 if form.errors else 200)


def send(form: MailForm, address: str) -> None:
    subject, references = form.cleaned_data["subject"], []
    number = form.cleaned_data["answers"]
    if number:
        answered = letter_or_404(number)
        subject, references = "Re: " + answered.message.get("Subject", "").removeprefix("Re: "), answered.ids
    mailbox.write(sender=address, subject=subject, text=form.cleaned_data["text"], references=references)


def letter(request: HttpRequest, number: int) -> HttpResponse:
    return sandboxed(letter_or_404(number).html)


def letter_or_404(number: int) -> mailbox.Letter:
    try:
        return mailbox.letter_numbered(number)
    except OSError:
        raise Http404 from None
