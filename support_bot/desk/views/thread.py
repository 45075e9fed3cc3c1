"""The inbox's middle pane: what it shows of a conversation, and what staff do there."""

from typing import cast
from uuid import UUID

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Max, Q, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from orders.common.errors import Refused
from support_bot.channels import sending
from support_bot.chat import handoff
from support_bot.chat.attachments import describe_uploads
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH
from support_bot.desk import snoozing, tags
from support_bot.desk.saved_replies import require_filled
from support_bot.desk.views.access import viewable
from support_bot.desk.views.channels import shown_channel
from support_bot.desk.views.transcript import transcript
from support_bot.models import ChannelMessage, Conversation, Tag
from support_bot.models.conversations import WEB

# The acts that are refused when they come from a screen that is out of date.
MOVES = ("take_over", "hand_back", "close", "transfer", "snooze", "wake")
ON_DRAFTS = ("send_draft", "send_edited", "send_without_proposal", "discard_draft")
ACTS = ("reply", "note", "tag", "untag", "clear_flag", "withdraw", "correct_address", *MOVES, *ON_DRAFTS)


def state_of(conversation: Conversation) -> str:
    """What decides which of the header's buttons are offered."""
    snoozed = conversation.snoozed_until.timestamp() if conversation.snoozed_until else ""
    return f"{conversation.mode}.{conversation.assignee_id or ''}.{snoozed}"


def version_of(conversation: Conversation) -> str:
    """Changes when the pane has something new to show. It costs two queries."""
    related = Conversation.objects.filter(pk=conversation.pk).aggregate(Max("notes"), Count("tags"), Sum("tags"))
    by_status = conversation.channel_messages.values_list("status")
    messages = by_status.annotate(which=Sum("pk"), explained=Count("pk", filter=~Q(reason="")))
    parts = [conversation.last_seq, state_of(conversation), conversation.flagged, conversation.rating]
    return ".".join(map(str, [*parts, *related.values(), *sorted(messages)]))


def destination_of(conversation: Conversation) -> str:
    """What the reply box says of where its words will go."""
    if conversation.channel == WEB:
        return ""
    where = {"channel": shown_channel(conversation.channel).label, "address": conversation.address}
    return _("%(channel)s to %(address)s") % where


def live(request: HttpRequest, pk: UUID) -> HttpResponse:
    """The pane's changing parts, unless the page's `version` is still current. With `before`, earlier messages."""
    conversation = viewable(request, Conversation, pk)
    if (before := request.GET.get("before", "")).isdecimal():
        older = transcript(conversation, before=int(before[:9]))
        entries = render_to_string("desk/entries.html", {"conversation": conversation} | older, request)
        return JsonResponse({"entries": entries, "earlier": older["earlier"]})
    user = cast(User, request.user)
    is_unread = bool(conversation.unread) and conversation.assignee_id == user.pk
    if is_unread and "looking" in request.GET:
        is_unread = not Conversation.objects.filter(pk=conversation.pk, last_seq=conversation.last_seq).update(unread=0)
    version = version_of(conversation)
    if request.GET.get("version") == version:
        return JsonResponse({"version": version})
    received = conversation.channel_messages.filter(status=ChannelMessage.Status.RECEIVED)
    context = transcript(conversation) | {
        "conversation": conversation,
        "channel": shown_channel(conversation.channel),
        "subject": received.exclude(subject="").values_list("subject", flat=True).first(),
        "colleagues": handoff.colleagues_of(user),
        "snoozes": snoozing.Preset.choices,
        "tags": conversation.tags.all(),
        "other_tags": Tag.objects.exclude(pk__in=conversation.tags.all()),
    }
    parts = {
        part: render_to_string(f"desk/{part}.html", context, request) for part in ("entries", "controls", "orders")
    }
    destination = {"destination": destination_of(conversation)}
    seen = {"seen_seq": conversation.last_seq, "seen_state": state_of(conversation)}
    about = {"version": version, "seen": seen, "unread": is_unread, "earlier": context["earlier"]}
    return JsonResponse(about | parts | destination, json_dumps_params={"ensure_ascii": False})


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[UUID]:
        return [forms.UUIDField().clean(each) for each in value or []]


class ActForm(forms.Form):
    act = forms.ChoiceField(choices=[(name, name) for name in ACTS])
    text = forms.CharField(required=False, max_length=MAX_MESSAGE_LENGTH)
    client_id = forms.UUIDField(required=False)
    attachments = IdsField(required=False)
    displacing = forms.IntegerField(required=False)
    seen_seq = forms.IntegerField(required=False, min_value=0)
    seen_state = forms.CharField(required=False)
    colleague = forms.IntegerField(required=False)
    preset = forms.ChoiceField(required=False, choices=snoozing.Preset.choices)
    until = forms.DateTimeField(required=False)
    tag = forms.CharField(required=False, max_length=40)
    message = forms.IntegerField(required=False)
    proposal = forms.UUIDField(required=False)
    email = forms.EmailField(required=False, max_length=200)

    def clean(self) -> None:
        data = self.cleaned_data
        match None if self.errors else data["act"]:
            case "note" if data["attachments"]:
                raise forms.ValidationError(_("Files go with a reply, not with a private note."))
            case "reply" | "note" if not ((data["text"] or data["attachments"]) and data["client_id"]):
                raise forms.ValidationError(_("The message has no text."))
            case "send_edited" | "send_without_proposal" if not data["text"]:
                raise forms.ValidationError(_("The message has no text."))
            case "snooze" if not (data["preset"] or data["until"]):
                raise forms.ValidationError(_("Choose a time in the future, at most a year from now."))
            case "tag" | "untag" if not data["tag"]:
                raise forms.ValidationError(_("The tag has no name."))
            case "correct_address" if not data["email"]:
                raise forms.ValidationError(_("That is not an e-mail address."))


@require_POST
def act(request: HttpRequest, pk: UUID) -> HttpResponse:
    conversation = viewable(request, Conversation, pk)
    if not request.user.has_perm("support_bot.answer_conversation"):
        raise PermissionDenied
    form, user = ActForm(request.POST), cast(User, request.user)
    if not form.is_valid():
        return JsonResponse({"detail": " ".join(str(e) for errors in form.errors.values() for e in errors)}, status=400)
    try:
        with transaction.atomic():
            carry_out(form, conversation.lock(), user)
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=409)
    return JsonResponse({})


def carry_out(form: ActForm, locked: Conversation, user: User) -> None:
    data = form.cleaned_data
    if data["act"] in MOVES and data["seen_state"] not in ("", state_of(locked)):
        raise Refused(_("This conversation has just changed, so nothing was done. Look at it again."))
    seen_seq, row = data["seen_seq"] or 0, Conversation.objects.filter(pk=locked.pk)
    match data["act"]:
        case "reply":
            require_filled(data["text"])
            files = describe_uploads(locked, data["attachments"])
            handoff.reply(locked, user, text=data["text"], client_id=data["client_id"], files=files)
        case "note":
            locked.notes.get_or_create(client_id=data["client_id"], defaults={"author": user, "text": data["text"]})
        case "take_over":
            handoff.take_over(locked, user, displacing=data["displacing"])
        case "hand_back":
            handoff.hand_back(locked, user, seen_seq=seen_seq)
        case "close":
            handoff.close(locked, user, seen_seq=seen_seq)
        case "transfer":
            handoff.transfer(locked, user, colleague_id=data["colleague"] or 0)
        case "snooze":
            until = data["until"] or snoozing.Preset(data["preset"]).end()
            snoozing.snooze(locked, user, until=until, seen_seq=seen_seq)
        case "wake":
            handoff.lock_as(locked, user)
            snoozing.wake(row)
        case "tag":
            tags.add_tag(locked, user, name=data["tag"])
        case "untag":
            tags.remove_tag(locked, name=data["tag"])
        case "clear_flag":
            row.update(flagged=False)
        case "withdraw":
            handoff.withdraw_proposal(locked, user, pk=data["proposal"])
        case "correct_address":
            handoff.correct_address(locked, user, email=data["email"])
        case "send_draft":
            sending.send_draft(message_in(locked, data["message"]), user)
        case "send_edited":
            sending.send_draft(message_in(locked, data["message"]), user, text=data["text"])
        case "send_without_proposal":
            sending.send_draft(message_in(locked, data["message"]), user, text=data["text"], without_proposal=True)
        case "discard_draft":
            sending.discard_draft(message_in(locked, data["message"]), user)


def message_in(conversation: Conversation, pk: int | None) -> ChannelMessage:
    if not (message := conversation.channel_messages.filter(pk=pk or 0).first()):
        raise Refused(_("This conversation has no such draft."))
    return message
