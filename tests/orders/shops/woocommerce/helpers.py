from io import StringIO

from django.core.management import call_command


def sync(*flags):
    call_command("sync_shop", *flags, stdout=(output := StringIO()))
    return output.getvalue()
