from django.conf import settings


def can_mail() -> bool:
    return "dummy" not in settings.EMAIL_BACKEND
