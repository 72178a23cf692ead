"""The bayesian model's exact solve against NUTS on the same model, with the binomial likelihood.

Needs the `bench` extra and the archive, and takes minutes:

    python -m benchmarks.nuts

NUTS runs with numpyro's defaults on a non-centred parametrisation, in double precision. It samples the
two scales that the product estimates, so the gap covers that shortcut as well as the normal approximation.
"""

import time
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
from numpyro.distributions import LogNormal, Normal
from numpyro.infer import MCMC, NUTS
from threadpoolctl import threadpool_limits

from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.states import NATION, STATES
from ballotcast.election.units import AREAS, DRAWN, STATE_OF
from ballotcast.models.assembly import build_outlooks
from ballotcast.models.bayesian.campaign import Campaign
from ballotcast.models.bayesian.constants import BayesianConfig
from ballotcast.models.bayesian.opinion import LOG_SCALE_SD
from ballotcast.models.bayesian.outlook import PRIOR
from ballotcast.models.bayesian.state_prior import Prior
from ballotcast.models.bayesian.walks import Scales, Walk
from ballotcast.snapshot import take_snapshot
from ballotcast.sources.archive.files import Archive
from ballotcast.sources.archive.tables import cycle_tables

YEAR = 2020
EXACT_REPEATS = 9


@dataclass(frozen=True)
class Comparison:
    polls: int
    largest_gap_sds: float
    """Between the two posterior means of any drawn unit, in posterior standard deviations."""
    largest_monte_carlo_error_sds: float
    sd_ratios: tuple[float, float]
    """The least and greatest of the exact standard deviations over the sampled ones."""
    fewest_effective_draws: float
    largest_r_hat: float
    divergences: int
    exact_cpu_seconds: float
    """The median for the whole model: prior, scales, posterior and every detail."""
    nuts_cpu_seconds: float
    """Compilation, warm-up and sampling."""

    @property
    def speed_ratio(self) -> float:
        return self.nuts_cpu_seconds / self.exact_cpu_seconds


def _standard(name: str, *shape: int) -> jax.Array:
    return numpyro.sample(name, Normal().expand(shape))


def _walk_at_polls(campaign: Campaign, walk: Walk, scale: jax.Array, steps: jax.Array, columns) -> jax.Array:
    """From (knots - 1, walks) steps of unit variance to each poll's value of the walk in its column."""
    to_come = walk.variances(0.0)
    sds = jnp.sqrt(to_come + scale**2 * (walk.variances(1.0) - to_come))
    knots, weights = walk.between(campaign.poll_days_left)
    return (weights * jnp.cumsum(sds[:, None] * steps, axis=0)[knots, columns]).sum(axis=1)


def binomial_model(campaign: Campaign, prior: Prior) -> None:
    settings, spread = campaign.settings, campaign.firm_spread
    scales = Scales(*(numpyro.sample(name, LogNormal(0, LOG_SCALE_SD)) for name in Scales._fields))
    shift = np.linalg.cholesky(prior.covariance) @ _standard("shift", len(DRAWN))
    numpyro.deterministic("vote", prior.logits + shift)
    polling_error = campaign.level_covariance - campaign.slopes @ prior.covariance @ campaign.slopes.T
    levels = campaign.slopes @ shift + np.linalg.cholesky(polling_error) @ _standard("error", len(AREAS))

    national, state = campaign.national_walk, campaign.state_walk
    national_steps = _standard("national steps", len(national.knots) - 1, 1)
    state_steps = _standard("state steps", len(state.knots) - 1, len(STATES))
    state_steps = state_steps @ np.linalg.cholesky(campaign.walk_correlation).T
    codes = np.array(AREAS)[campaign.areas]
    states = np.array([[STATES.index(STATE_OF.get(code, STATES[0]))] for code in codes])

    houses = settings.house_effect * spread * _standard("house", len(spread))
    quirk_sds = settings.quirk * spread[campaign.firm_of_series]
    noise_sds = np.sqrt(
        ((settings.poll_noise * spread[campaign.firms]) ** 2 + campaign.wild_variance) / campaign.credit
    )
    logits = (
        campaign.expected
        + levels[campaign.areas]
        + _walk_at_polls(campaign, national, scales.national_step, national_steps, 0)
        + _walk_at_polls(campaign, state, scales.state_step, state_steps, states) * (codes != NATION)
        + campaign.in_population @ (settings.population_sd * _standard("population", 2))
        + houses[campaign.firms]
        + (quirk_sds * _standard("quirk", len(quirk_sds)))[campaign.series]
        + noise_sds * _standard("noise", len(noise_sds))
    )
    # The binomial's log likelihood, for counts that rounded shares and part credit leave fractional.
    counts = campaign.respondents * campaign.credit
    numpyro.factor("polls", (counts * (campaign.dem_share * logits - jax.nn.softplus(logits))).sum())


def run(warmup: int = 500, draws: int = 2500, seed: int = 0) -> Comparison:
    numpyro.enable_x64()
    cycle, config = built_in_cycle(YEAR), BayesianConfig()
    snapshot = take_snapshot(cycle, cycle_tables(Archive.from_environment(), YEAR), cycle.election_day)
    prior = PRIOR.compute(snapshot, config)
    campaign = Campaign(snapshot, prior, config.polls)

    timings = []
    with threadpool_limits(1):
        for _ in range(EXACT_REPEATS):
            started = time.process_time()
            exact = build_outlooks(snapshot, models=["bayesian"])["bayesian"]
            timings.append(time.process_time() - started)

    started = time.process_time()
    sampler = MCMC(
        NUTS(lambda: binomial_model(campaign, prior)),
        num_warmup=warmup,
        num_samples=draws,
        progress_bar=False,
    )
    sampler.run(jax.random.key(seed), extra_fields=("diverging",))
    votes = np.asarray(sampler.get_samples()["vote"])
    nuts_seconds = time.process_time() - started

    sds, effective = votes.std(axis=0), effective_sample_size(votes[None]).min()
    ratios = np.sqrt(exact.covariance.diagonal()) / sds
    return Comparison(
        polls=len(snapshot.polls),
        largest_gap_sds=float((np.abs(exact.location - votes.mean(axis=0)) / sds).max()),
        largest_monte_carlo_error_sds=float(effective**-0.5),
        sd_ratios=(float(ratios.min()), float(ratios.max())),
        fewest_effective_draws=float(effective),
        largest_r_hat=float(split_gelman_rubin(votes[None]).max()),
        divergences=int(sampler.get_extra_fields()["diverging"].sum()),
        exact_cpu_seconds=float(np.median(timings)),
        nuts_cpu_seconds=nuts_seconds,
    )


def main() -> None:
    found = run()
    print(
        f"{found.polls} polls of {YEAR}, on election day",
        f"largest gap in a unit's mean: {found.largest_gap_sds:.3f} posterior sd (target 0.1)",
        f"Monte Carlo error of a mean: at most {found.largest_monte_carlo_error_sds:.3f} posterior sd",
        f"exact sd over sampled sd: {found.sd_ratios[0]:.3f} to {found.sd_ratios[1]:.3f}",
        f"NUTS: {found.fewest_effective_draws:.0f} effective draws or more, "
        f"split R-hat {found.largest_r_hat:.3f} or less, {found.divergences} divergences",
        f"CPU: exact {found.exact_cpu_seconds:.3f} s, NUTS {found.nuts_cpu_seconds:.0f} s, "
        f"{found.speed_ratio:.0f} times (targets 500 and 1,000)",
        sep="\n",
    )


if __name__ == "__main__":
    main()
