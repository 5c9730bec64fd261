# Receipts decide what is stale, so Snakemake needs only to see which stamps are missing.
rerun-triggers: [mtime]
# Farina's own locks end with their process, so a killed run needs no unlocking.
nolock: true
rerun-incomplete: true
# The default scheduler needs a solver binary.
scheduler: greedy
show-failed-logs: true
