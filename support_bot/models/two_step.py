from django_otp.plugins.otp_totp.models import TOTPDevice

from orders.common.encryption import EncryptedField, decrypt


class Authenticator(TOTPDevice):
    """django-otp's device, with the app's secret encrypted. The inherited `key` stays empty."""

    secret = EncryptedField()

    class Meta:
        default_permissions = ()

    @property
    def bin_key(self) -> bytes:
        """Raises `Undecryptable`."""
        return bytes.fromhex(decrypt(self.secret))
