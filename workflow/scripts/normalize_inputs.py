"""Measure each fit's training rows: their ranges, their scaling and the region that they cover."""

from farina.models.domain import Domain, fit_domain
from farina.pipeline.jobs import Job
from farina.search.bench import scaling_table


def main(job: Job) -> None:
    for part in job.parts:
        samples, fits = part.problem.samples, part.splits.fits
        domains = [fit_domain(samples.encoding, samples.given[fit.train]) for fit in fits]
        part.store("work/domains.json", domains, list[Domain])
        part.write_tables({"scaling": scaling_table(samples, job.study, fits[-1])})
