# Receipts decide what is stale, so Snakemake needs only to see which stamps are missing.
rerun-triggers: [mtime]
# Farina's own locks end with their process, and a job without its receipt is stale anyway,
# so a killed run needs no unlocking or cleaning up.
nolock: true
ignore-incomplete: true
# The default scheduler needs a solver binary.
scheduler: greedy
show-failed-logs: true
