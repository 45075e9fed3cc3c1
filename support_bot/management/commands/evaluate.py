import json
import math
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from rich.console import Console
from rich.progress import track

from orders.common.errors import Refused
from support_bot.demo.isolation import unplug
from support_bot.evaluation import runner
from support_bot.evaluation.case import SHIPPED_CASES, Case, read_cases
from support_bot.evaluation.real_shop import copy_model_and_teaching
from support_bot.evaluation.stored_trial import run_trial
from support_bot.llm import has_model
from support_bot.models import Author
from support_bot.ops.following import catch_up
from support_bot.teaching.versions import published


def pass_rates(result: runner.Result) -> dict[str, float]:
    return {case: float(entry["pass_rate"]) for case, entry in result["cases"].items()}


class Command(BaseCommand):
    help = _("Runs evaluation cases against the configured model, in a throwaway database.")

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("files", nargs="*", type=Path, metavar="FILE", help=_("Left out: the cases that ship with the product."))
        add("--shop", action="append", default=[], type=Path, help=_("Orders to load in place of the demo shop."))
        add("--articles", action="append", default=[], type=Path, help=_("Help articles to load."))
        add("--repeat", type=int, default=1, metavar="K", help=_("Tries of each case."))
        add("--jobs", type=int, default=2, help=_("Trials to run at once."))
        add("--customer-model", help=_("Plays the customer of a brief."))
        add("--max-spend", type=float, default=math.inf, metavar="USD", help=_("Stop once this much is spent."))
        add("--min-pass", type=float, default=1, metavar="SHARE", help=_("Exit with 1 if pass^K is below this."))
        add("--compare", type=Path, metavar="JSON", help=_("An earlier result."))
        add("--output", type=Path, default=settings.DATA_DIR / "evaluation", help=_("The folder for the reports."))

    def handle(self, *, files: list[Path], repeat: int, output: Path, **options: Any) -> None:
        if not settings.SUPPORT_EVALUATION:
            raise CommandError(_("Run this from the command line, which gives it a throwaway database."), returncode=2)
        unplug()
        try:
            cases = read_cases(files or [SHIPPED_CASES])
            call_command("migrate", verbosity=0)
            self.follow_the_real_shop()
            options["customer_model"] = options["customer_model"] or settings.SUPPORT_MODEL
            self.check_options(cases, repeat=repeat, **options)
            earlier = options["compare"] and self.read_earlier(options["compare"])
            output.mkdir(parents=True, exist_ok=True)
            result = self.evaluate(cases, repeat=repeat, **options)
        except (OSError, Refused) as error:
            raise CommandError(error, returncode=2) from None
        if earlier:
            result["comparison"] = runner.compare(pass_rates(result), earlier)
        self.report(result, output)
        if not result["complete"]:
            raise CommandError(_("Stopped by the spend cap or Ctrl-C."), returncode=3)
        if result["pass_hat"][str(repeat)] < options["min_pass"]:
            raise CommandError(_("Below the pass mark."))

    def follow_the_real_shop(self) -> None:
        try:
            copy_model_and_teaching()
        except DatabaseError as error:
            message = _("The shop's database cannot be read, so its model settings and guidance are left out: %(why)s")
            self.stderr.write(message % {"why": str(error).partition("\n")[0]})
        catch_up()

    def check_options(
        self,
        cases: list[Case],
        *,
        repeat: int,
        jobs: int,
        max_spend: float,
        min_pass: float,
        customer_model: str,
        **options: object,
    ) -> None:
        if not (repeat > 0 and jobs > 0 and max_spend > 0 and 0 <= min_pass <= 1):
            raise Refused(_("--repeat, --jobs and --max-spend must be above 0, and --min-pass from 0 to 1."))
        if any(case.brief for case in cases) and not has_model():
            raise Refused(_("A case with a brief needs a model to play the customer, and none is configured."))
        unpriced = {settings.SUPPORT_MODEL, customer_model} - settings.SUPPORT_PRICES.keys()
        self.is_priced = not (has_model() and unpriced)
        if max_spend < math.inf and not self.is_priced:
            raise Refused(
                _("%(model)s is not in SUPPORT_PRICES, so its cost is not counted.") % {"model": min(unpriced)}
            )

    def read_earlier(self, path: Path) -> dict[str, float]:
        try:
            return pass_rates(json.loads(path.read_bytes()))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Refused(_("%(path)s is not a result of this command.") % {"path": path}) from None

    def evaluate(self, cases: list[Case], *, repeat: int, **options: Any) -> runner.Result:
        trials, console = cases * repeat, Console(stderr=True)
        shop = runner.prepare_shop(options["shop"], options["articles"])
        runner.check_cases(cases)
        play = partial(run_trial, shop=shop, customer_model=options["customer_model"], catch_up=catch_up)
        outcomes = runner.run_trials(trials, play, cap=options["max_spend"], jobs=options["jobs"])
        shown = track(
            outcomes, _("Evaluating"), len(trials), console=console, transient=True, disable=not console.is_terminal
        )
        model = settings.SUPPORT_MODEL if has_model() else None
        return {"model": model, "priced": self.is_priced, **runner.add_up(cases, list(shown), repeat=repeat)}

    def report(self, result: runner.Result, output: Path) -> None:
        rates = pass_rates(result)
        figures = {"seconds": result["seconds_per_trial"], "rounds": result["rounds_per_trial"]}
        lines = [
            result["model"] or _("No model is configured: this scores basic mode, not a model."),
            _("Cases that passed every try: %(passed)d of %(count)d.")
            % {"passed": list(rates.values()).count(1), "count": len(rates)},
            "  ".join(f"pass^{k} {share:.1%}" for k, share in result["pass_hat"].items()),
            _("Cost: %(cost)s. For each trial: %(seconds).1f s and %(rounds).1f rounds.")
            % (figures | {"cost": f"${result['cost']:.4f}" if result["priced"] else _("unpriced")}),
        ]
        if result["model"] and published().version:
            lines.insert(1, _("With version %(number)d of the shop's guidance.") % {"number": published().version})
        comparison = result.get("comparison")
        if comparison:
            changes = {"better": ", ".join(comparison["better"]) or "-", "worse": ", ".join(comparison["worse"]) or "-"}
            lines.append(
                _("Of %(shared)d cases in both results, better: %(better)s; worse: %(worse)s.")
                % {**comparison, **changes}
            )
        for case, entry in result["cases"].items():
            for failure in dict.fromkeys(failure for trial in entry["trials"] for failure in trial["failures"]):
                self.stdout.write(f"✗ {case}: {failure[:160]}")
        (output / "result.json").write_text(json.dumps(result, ensure_ascii=False, indent=1), encoding="utf-8")
        context = {
            "lines": lines,
            "passed": [case for case in rates if rates[case] == 1],
            "failed": [(case, entry) for case, entry in result["cases"].items() if rates[case] < 1],
            "authors": [*Author.choices, ("tool", _("tool"))],
        }
        (output / "report.html").write_text(render_to_string("evaluation/report.html", context), encoding="utf-8")
        self.stdout.write("\n".join([*lines, str(output / "result.json"), str(output / "report.html")]))
