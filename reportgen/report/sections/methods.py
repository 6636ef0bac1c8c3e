"""A methods paragraph for a paper, with the data's sources and the references that it cites."""

from typing import Any

from reportgen.analysis.findings.common import Skipped, Test
from reportgen.analysis.findings.description import Decomposition, Memory
from reportgen.report.document import Bullets, Paragraph, Part, Parts
from reportgen.report.numbers import Quantity, listing
from reportgen.report.sections.data import zeroed
from reportgen.report.sections.memory import has_gaps
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined
from reportgen.series.series import Series
from reportgen.sources.fetched import Credit, Origin

MOST_NAMED = 8


def write(subject: Subject, say: Wording) -> Parts:
    origin, forecast = subject.series.about.origin, subject.forecast
    families = {fit.spec.family for fit in subject.fits.values()} - {"gaussian"}
    conditions = _on_the_data(subject) | _on_the_models(subject, bool(families)) | _on_trend_and_forecast(subject)
    conditions |= _on_species_and_sites(subject)
    say = say.about(families=[say(f"family.{family}") for family in sorted(families, reverse=True)])
    members = [say(f"member.{member}") for member in (forecast.members if forecast else ())]
    blocks: list[Part] = [Paragraph(sampling(subject.series, say))]
    blocks.append(say.paragraph(conditions, system=subject.periods.week_system, members=members))
    credits = [credit_words(credit, say) for credit in origin.credits]
    blocks += [say.paragraph({"headings.datasets": credits}, "heading"), Bullets(credits, small=True)]
    cited = sorted(say(name) for said, met in conditions.items() if met and say.has(name := f"reference.{said}"))
    made = say.those({"made": True, "rebuild": origin.kind != "frame"})
    closing = [Paragraph(say("headings.source"), "heading"), Paragraph(joined(source(origin, say), made))]
    closing += [
        say.paragraph({"headings.references": cited}, "heading"),
        *(Paragraph(one, "reference") for one in cited),
    ]
    yield from [*blocks, *closing]


def source(origin: Origin, say: Wording) -> str:
    names = origin.names
    if origin.kind == "vecdyn":
        return say("source.search" if origin.search else "source.vecdyn", origin=origin)
    conditions = {
        "source.files" if len(names) < 7 else "source.many": len(names),
        "source.dated": origin.retrieved,
    }
    return say.those(conditions, origin=origin, last=names and names[-1])


def on_the_values(series: Series) -> dict[str, Any]:
    measure = series.measure
    return {
        f"pools.{measure.estimator}": measure.estimator,
        "pools.limits": measure.estimator,
        "pools.index": measure.is_vector_index,
        "catch_interval": series.low is not None and not measure.is_infection_rate,
    }


def sampling(series: Series, say: Wording) -> str:
    """What was done in the field, as far as the columns tell."""
    if not (work := series.fieldwork):
        return ""
    say = say.about(work=work, efforts=Quantity("", work.measure).efforts(work.effort))
    extent = say("sampling.collections", count=work.collections)
    extent = say("sampling.at", collections=extent, count=work.site_count) if work.site_count else extent
    effort = "sampling.effort" if work.measure.trapped else "sampling.column"
    conditions = {
        "sampling.days" if work.first < work.last else "sampling.one_day": True,
        effort: work.measure.per not in ("", "collection"),
    }
    told = [say.those(conditions, collections=extent)]
    for column, kinds in work.methods.items():
        named = [say("sampling.kind", name=name, count=count) for name, count in kinds.items()]
        uniform = list(kinds.values()) == [work.collections]
        names = listing(kinds if uniform else named, most=MOST_NAMED)
        told.append(say("sampling.method", column=column, names=names))
    for column, texts in work.sexes_and_stages.items():
        told.append(say("sampling.catch", column=column, names=listing(texts), count=len(texts)))
    zeros = next((notice.count for notice in series.about.notices if notice.code == "implied_zeros"), 0)
    return joined(*told, say.those({"sampling.species": len(work.species), "sampling.zeros": zeros}))


def _on_species_and_sites(subject: Subject) -> dict[str, Any]:
    sites, tested = subject.findings.sites, [one.own.trend.p_value for one in subject.findings.species if one.own]
    return {
        "each_species": len(tested) > 1 and any(p is not None for p in tested) and len(tested),
        "each_site": any(site.low is not None for site in sites),
        "timing": subject.findings.timing,
    }


def _on_the_data(subject: Subject) -> dict[str, Any]:
    periods, extent, description = subject.periods, subject.extent, subject.findings.description
    joint = description and isinstance(memory := description.memory, Memory) and isinstance(memory.ljung_box, Test)
    measure = subject.series.measure
    anchored = periods.weeks and periods.calendar.seconds
    return {
        "gathered_weeks" if periods.week_system else "gathered_from" if anchored else "gathered": True,
        "rate": measure.per_words and not measure.estimator,
        **on_the_values(subject.series),
        "gaps": extent.not_sampled,
        "partial": extent.partial,
        "zeroed" if zeroed(subject) else "interpolated": extent.filled,
        "usual": subject.usual,
        "stl": description and isinstance(description.decomposition, Decomposition),
        "ljung_box": joint,
        "adapted": joint and has_gaps(subject),
    }


def _on_the_models(subject: Subject, counts: bool) -> dict[str, Any]:
    models, specs = subject.findings.models, [fit.spec for fit in subject.fits.values()]
    if not models.selected:
        return {}
    run = [name for name, test in vars(subject.fits[models.selected].checks).items() if isinstance(test, Test)]
    gaussian = any(spec.family == "gaussian" for spec in specs)
    return {
        "fitted": True,
        "bic": len(models.comparison.bic) > 1,
        "scale.chosen" if subject.findings.scale.automatic else "scale.given": gaussian,
        "rates" if subject.series.measure.per else "counts": counts,
        "arima": models.comparison.named and any(spec.arima or spec.seasonal_arima for spec in specs),
        "godfrey" if "breusch_godfrey" in run else "checked": run,
        "portmanteau": "portmanteau" in run,
    }


def _on_trend_and_forecast(subject: Subject) -> dict[str, Any]:
    findings, trend, forecast = subject.findings, subject.findings.trend, subject.forecast
    tested = trend.p_value is not None
    return {
        "trend": tested,
        "harmonics": tested and trend.harmonics,
        "blocks": tested and trend.block > 1,
        "pooling": tested,
        "course": tested and trend.path,
        "sites": trend.like_with_like,
        "events": findings.events,
        "step": tested and trend.step,
        "covariates": any(not isinstance(link, Skipped) for link in findings.covariates.values()),
        "forecast": forecast and forecast.members,
        "weighted": forecast and len(forecast.weights) > 1,
        "named": forecast and forecast.model,
        "backtest": forecast and not isinstance(forecast.backtest, Skipped),
        "unfitted.constant" if subject.flat else "unfitted.too_short": not findings.models.selected and not tested,
    }


def credit_words(credit: Credit, say: Wording) -> str:
    """Each field is a sentence, whether or not its publisher ended it with a point."""
    say = say.about(credit=credit)
    fields = [
        say("credit.id") if credit.id else credit.title,
        credit.rows == 0 and say("credit.empty"),
        credit.provider,
        credit.citation,
        credit.doi and credit.doi not in (credit.citation or "") and say("credit.doi"),
        credit.curator and say("credit.curator"),
        say("terms.licence" if credit.licence else "terms.no_licence"),
        credit.retrieved and say("terms.retrieved"),
    ]
    return " ".join(f"{field.strip('. ')}." for field in fields if field)
