"""Markdown tables, printed a row at a time."""


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*("---" for _ in names))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def verdict(target: str, *conditions: bool) -> str:
    return f"{target}: {'met' if all(conditions) else '**missed**'}"
