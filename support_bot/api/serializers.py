"""The smaller request bodies, and the shapes of answers for the OpenAPI document."""

from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from support_bot.api.plumbing import TextField
from support_bot.chat.polling import MAX_SEQ
from support_bot.models import Author, Conversation, Mode, Proposal, Rating


class AttachmentSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    name = serializers.CharField()
    content_type = serializers.CharField()
    size = serializers.IntegerField(help_text="In bytes.")


class CreatedSerializer(serializers.Serializer):
    id = serializers.UUIDField()


class SeqSerializer(serializers.Serializer):
    seq = serializers.IntegerField(min_value=0, max_value=MAX_SEQ)


class RatingSerializer(SeqSerializer):
    rating = serializers.ChoiceField(Rating.values)
    comment = TextField(max_length=1000, allow_blank=True, required=False, help_text="Left out: the earlier one stays.")


class TaskSerializer(serializers.Serializer):
    order_number = TextField(max_length=200)
    question = TextField(max_length=1000)


class ConversationSerializer(serializers.ModelSerializer):
    has_unread = serializers.BooleanField(read_only=True, help_text="There is an answer since the last `seen`.")

    class Meta:
        model = Conversation
        fields = ["id", "title", "mode", "updated_at", "has_unread"]
        read_only_fields = fields


class PollQuerySerializer(serializers.Serializer):
    after = serializers.IntegerField(
        min_value=0, max_value=MAX_SEQ, default=None, help_text="The last cursor. Left out: the latest 50 turns."
    )
    before = serializers.IntegerField(
        min_value=0, max_value=MAX_SEQ, default=None, help_text="In place of `after`: the 50 turns ahead of this seq."
    )


class ProposalSerializer(serializers.Serializer):
    tool = serializers.CharField(min_length=1, max_length=60, error_messages={"required": _("Say which tool.")})
    input = serializers.DictField(error_messages={"required": _("Give the tool's input.")})


class FormQuerySerializer(serializers.Serializer):
    tool = serializers.CharField(min_length=1, max_length=60)
    order_number = serializers.CharField(max_length=200, default="")


class ActionSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    tool = serializers.CharField()
    status = serializers.ChoiceField(Proposal.Status.values)
    outcome = serializers.CharField(required=False, help_text="What came of it, in words.")


class TurnSerializer(serializers.Serializer):
    seq = serializers.IntegerField()
    author = serializers.ChoiceField(Author.values)
    text = serializers.CharField()
    at = serializers.DateTimeField()
    html = serializers.CharField(required=False, help_text="The text as sanitised markup.")
    card = serializers.DictField(required=False, help_text="Facts read from the database.")
    rating = serializers.ChoiceField(Rating.values, required=False)
    action = ActionSerializer(required=False)
    attachments = AttachmentSerializer(many=True, required=False)
    client_id = serializers.UUIDField(required=False)
    is_answer = serializers.BooleanField(required=False, help_text="It is from staff, or tells what the shop decided.")


class PollSerializer(serializers.Serializer):
    turns = TurnSerializer(many=True)
    cursor = serializers.IntegerField()
    seen_seq = serializers.IntegerField(help_text="Answers after this turn are unread.")
    busy = serializers.BooleanField(help_text="Whether the assistant owes an answer.")
    draft = serializers.CharField(help_text="The reply so far.")
    draft_html = serializers.CharField(help_text="The same as sanitised markup.")
    activity = serializers.CharField(help_text="What the assistant is doing, in the conversation's language.")
    mode = serializers.ChoiceField(Mode.values)
    waiting = serializers.BooleanField(help_text="A person is to answer, and nobody has taken the conversation yet.")
    poll_after_ms = serializers.IntegerField()
