"""Figures at journal column widths, in colors that color-blind readers can tell apart."""

import logging

# Where its folders are protected or full, matplotlib manages without them, and says so at length as it is imported.
_ABOUT_FOLDERS = ("_get_config_or_cache_dir", "json_dump")
for _logger in ("matplotlib", "matplotlib.font_manager"):
    logging.getLogger(_logger).addFilter(lambda record: record.funcName not in _ABOUT_FOLDERS)
