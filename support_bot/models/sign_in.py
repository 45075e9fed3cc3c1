import uuid

from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django_otp.plugins.otp_totp.models import TOTPDevice

from orders.common.encryption import EncryptedField, decrypt
from orders.models import Customer


class SignInCode(models.Model):
    """Made for any address that is typed. Only the worker finds out whether it is a customer's."""

    DIGITS = 8

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.CharField(max_length=254)
    language = models.CharField(max_length=10)
    created_at = models.DateTimeField(default=timezone.now)
    handled = models.BooleanField(default=False)
    # Stays empty when the address has two accounts to choose from.
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, blank=True)
    # Set when it was asked for in a chat, and not on the sign-in page.
    conversation = models.ForeignKey("Conversation", models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return str(self.pk)

    @staticmethod
    def digest_of(pk: object, code: str) -> str:
        return salted_hmac("sign-in code", f"{pk}:{code}", algorithm="sha256").hexdigest()


class Visitor(models.Model):
    """Someone who has not signed in. Whoever holds its token owns its conversations, and no orders."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return str(self.pk)


class AddressProof(models.Model):
    """Whoever writes from this address has proved, by a code, to be the conversation's customer.

    It hangs on the conversation, and so is merged, exported and erased with it.
    """

    conversation = models.ForeignKey("Conversation", models.CASCADE, related_name="address_proofs")
    channel = models.CharField(max_length=20)
    address = models.CharField(max_length=254, db_index=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.channel} {self.address}"


class VerifiedSession(models.Model):
    """What a right code in a chat opens. It is a row, so that signing out really ends it."""

    digest = models.CharField(primary_key=True, max_length=64, help_text="Of the token, which is not stored.")
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"session of {self.customer_id}"


class EmailChange(models.Model):
    """A new address that staff have typed for a customer. It counts once the old one and then the new one agree."""

    # A link names it. Each of the two steps has a row of its own, so neither link can stand for the other.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    customer = models.OneToOneField(Customer, models.CASCADE, related_name="+")
    old = models.CharField(max_length=200)
    new = models.CharField(max_length=200)
    old_has_agreed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def waits_for(self) -> str:
        return self.new if self.old_has_agreed else self.old


class Authenticator(TOTPDevice):
    """django-otp's device, with the app's secret encrypted. The inherited `key` stays empty."""

    secret = EncryptedField()

    class Meta:
        default_permissions = ()

    @property
    def bin_key(self) -> bytes:
        """Raises `Undecryptable`."""
        return bytes.fromhex(decrypt(self.secret))
