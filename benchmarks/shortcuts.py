"""The size and balance of a corpus's `stories`, and what each shortcut to their answers scores."""

import pyarrow as pa

Splits = dict[str, pa.Table]
Figure = tuple[str, str]
