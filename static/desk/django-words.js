// No page loads this. It puts in our catalogue the texts of admin's scripts that Django's Chinese one lacks.
gettext_noop('Choose %s by selecting them and then select the "Choose" arrow button.');
gettext_noop('Remove %s by selecting them and then select the "Remove" arrow button.');
gettext_noop("Choose all %s");
gettext_noop("Choose selected %s");
gettext_noop("Remove all %s");
gettext_noop("Remove selected %s");
gettext_noop("(click to clear)");
