"""Tables in Markdown, printed a row at a time, and comparisons with the targets."""

import dataclasses
import statistics

MIB = 1 << 20


class Table:
    """`name_heading` and `width` describe the first column."""

    def __init__(self, title, name_heading, *headings, width=42):
        self.widths = [width] + [max(9, len(heading)) for heading in headings]
        print(f"\n## {title}\n")
        self.print_row(name_heading, *headings)
        self.print_row("-" * width,
                       *("-" * (column_width - 1) + ":" for column_width in self.widths[1:]))

    def print_row(self, name, *cells):
        padded = [str(cell).rjust(width) for cell, width in zip(cells, self.widths[1:])]
        print("|", " | ".join([name.ljust(self.widths[0]), *padded]), "|", flush=True)


def format_number(value):
    """Formats three significant digits, or the whole integer part if it is longer."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def format_seconds(value):
    return f"{format_number(value)} s" if value >= 1 else f"{format_number(value * 1000)} ms"


def format_size(byte_count):
    if byte_count >= MIB:
        return f"{format_number(byte_count / MIB)} MiB"
    return f"{format_number(byte_count / 1024)} KiB"


def format_ratio(ratio):
    return f"{format_number(ratio)}x"


@dataclasses.dataclass(frozen=True)
class TargetResult:
    label: str
    measured: str
    target: str
    outcome: str  # "met", "MISSED", or why nothing was measured


def check_min(label, value, target, format_value=format_ratio):
    return TargetResult(label, format_value(value), f">= {format_value(target)}",
                        "met" if value >= target else "MISSED")


def check_max(label, value, target, format_value=format_ratio):
    return TargetResult(label, format_value(value), f"<= {format_value(target)}",
                        "met" if value <= target else "MISSED")


def check_speedups(label, ratios, mean_target, min_target):
    return [check_min(f"{label}: geometric mean", statistics.geometric_mean(ratios), mean_target),
            check_min(f"{label}: minimum", min(ratios), min_target)]


def make_skipped_result(label, reason):
    return TargetResult(label, "", "", reason)


def print_results(results):
    width = max(len(result.label) for result in results)
    table = Table("Targets", "Benchmark", "Measured".rjust(10), "Target".rjust(12), "Outcome",
                  width=width)
    for result in results:
        table.print_row(*dataclasses.astuple(result))
