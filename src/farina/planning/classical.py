"""The textbook designs for factors that can be set independently."""

import math

import numpy as np

from farina.planning.blocking import balanced_blocks, even_blocks
from farina.planning.coding import crossed, from_coded, graded, level_counts, varied
from farina.planning.layouts import CENTER_RUNS, MOST_CENTER_RUNS, Kind, Layout
from farina.planning.two_level import HIGHEST_RESOLUTION, fraction, least_fraction, resolution
from farina.records import Floats, Indices

_NUMERALS = {3: "III", 4: "IV", 5: "V", 6: "VI", 7: "VII", HIGHEST_RESOLUTION: "VIII or more"}
_RESOLUTION_V_RUNS = {2: 4, 3: 8, 4: 16, 5: 16, 6: 32, 7: 64, 8: 64, 9: 128, 10: 128, 11: 128}  # by factors
_LARGEST_SCREENING = 64  # runs; larger budgets repeat the array
_LEAST_DEFINITIVE = 6  # columns; smaller arrays cannot fit a surface in any three factors
_CORNERS_NOTE = "No run reaches the corners of the ranges. If those matter, the kind 'face-centered' predicts better."


def _whole_blocks(runs: int, blocks: int) -> int:
    return math.ceil(runs / blocks) * blocks


class Factorial(Kind):
    name = "factorial"
    purpose = "measures main effects and interactions, at the ends of each range and at every level of a category"

    @property
    def many_leveled(self) -> Indices:
        return self.ungraded[level_counts(self.space)[self.ungraded] > 2]

    @property
    def two_leveled(self) -> Indices:
        return np.setdiff1d(varied(self.space), self.many_leveled)

    def least_runs(self) -> int:
        return least_fraction(len(self.two_leveled)) * self.combinations(self.many_leveled)

    def usual_runs(self) -> int:
        count = len(self.two_leveled)
        array = 2**count if count <= 4 else 16 if count == 5 else max(32, least_fraction(2 * count - 1))
        core = array * self.combinations(self.many_leveled)
        if not len(graded(self.space)):
            return core * (3 if core <= 8 else 2 if core <= 24 else 1)
        centers = _whole_blocks(CENTER_RUNS if not len(self.ungraded) else 4, self.request.blocks)
        return core * math.ceil(8 / core) + centers

    def lay_out(self, runs: int) -> Layout:
        count = len(self.two_leveled)
        array = fraction(count, runs // self.combinations(self.many_leveled))
        core = crossed(self.space, from_coded(self.space, array, self.two_leveled), self.many_leveled)
        if len(array) == 2**count:
            return self.filled("Full factorial design", core, runs)
        return self.filled(f"Fractional factorial design of resolution {_NUMERALS[resolution(array)]}", core, runs)


class Screening(Kind):
    name = "screening"
    purpose = "finds the few factors that matter among many, in few runs"

    def obstacle(self) -> str | None:
        if (level_counts(self.space)[self.ungraded] > 2).any():
            return "cannot hold a category of more than two levels"
        if len(varied(self.space)) < 3:
            return "needs at least three factors"
        return super().obstacle()

    def _definitive(self, columns: int) -> Floats:
        """Columns beyond the factors' are left unused, and measure the noise."""
        import pydoe

        numbers, others = graded(self.space), self.ungraded
        unused = columns - len(numbers) - len(others)
        array = pydoe.definitive_screening_design(len(numbers), len(others), n_fake_factors=unused)
        return from_coded(self.space, array, np.concatenate([numbers, others]))

    @property
    def _can_be_definitive(self) -> bool:
        return len(graded(self.space)) >= len(self.ungraded)

    def least_runs(self) -> int:
        return _whole_blocks(len(varied(self.space)) + 1, 4)

    def usual_runs(self) -> int:
        count = len(varied(self.space))
        if self._can_be_definitive:
            return len(self._definitive(max(count + 2, _LEAST_DEFINITIVE))) + self.request.blocks - 1
        return _whole_blocks(count + 4, 4)

    def lay_out(self, runs: int) -> Layout:
        import pydoe

        places = varied(self.space)
        most = min(runs, _LARGEST_SCREENING + 2)
        for columns in range(most // 2, max(len(places), _LEAST_DEFINITIVE) - 1, -1):
            if self._can_be_definitive and len(core := self._definitive(columns)) <= most:
                return self.filled("Definitive screening design", core, runs)
        size = most // 4 * 4
        if size.bit_count() == 1:  # these are regular fractions, in which the choice of columns matters
            return Factorial(self.request).lay_out(runs)
        array = pydoe.pbdesign(size - 1)[:, -len(places) :]
        return self.filled("Plackett-Burman design", from_coded(self.space, array, places), runs)


class _Surface(Kind):
    """An array for the numbers, run at each combination of the categories."""

    fewest_numbers = 2
    most_numbers = max(_RESOLUTION_V_RUNS)

    @property
    def numbers(self) -> int:
        return len(graded(self.space))

    def obstacle(self) -> str | None:
        if not self.fewest_numbers <= self.numbers <= self.most_numbers:
            return f"needs {self.fewest_numbers} to {self.most_numbers} numeric factors with three values or more"
        return super().obstacle()

    def _settings(self, array: Floats) -> Floats:
        return crossed(self.space, from_coded(self.space, array, graded(self.space)), self.ungraded)


class BoxBehnken(_Surface):
    name = "box-behnken"
    purpose = "fits a curved surface with three levels of each factor, and never sets all factors to their extremes"
    fewest_numbers = 3
    most_numbers = 7

    def _array(self) -> Floats:
        import pydoe

        array: Floats = pydoe.bbdesign(self.numbers, center=0)
        return array

    def least_runs(self) -> int:
        return (len(self._array()) + 1) * self.combinations(self.ungraded)

    def usual_runs(self) -> int:
        copies = self.combinations(self.ungraded)
        centers = CENTER_RUNS if self.numbers <= 4 else MOST_CENTER_RUNS
        return len(self._array()) * copies + _whole_blocks(_whole_blocks(centers, copies), self.request.blocks)

    def lay_out(self, runs: int) -> Layout:
        centers = self.combinations(self.ungraded)
        return self.filled("Box-Behnken design", self._settings(self._array()), runs, least_centers=centers)


class Composite(_Surface):
    """The axial runs lie at the ends of the ranges, and the cube within them."""

    name = "composite"
    purpose = "fits a curved surface, equally well in every direction from the center"

    @property
    def _cube_runs(self) -> int:
        return _RESOLUTION_V_RUNS[self.numbers]

    @property
    def _core_runs(self) -> int:
        return (self._cube_runs + 2 * self.numbers) * self.combinations(self.ungraded)

    @property
    def is_face_centered(self) -> bool:
        """Coarse steps leave no levels between the center and the ends."""
        return bool((level_counts(self.space)[graded(self.space)] < 5).any())

    def least_runs(self) -> int:
        return self._core_runs + self.combinations(self.ungraded)

    def usual_runs(self) -> int:
        centers = _whole_blocks(5 if self.numbers == 2 else MOST_CENTER_RUNS, self.combinations(self.ungraded))
        return self._core_runs + _whole_blocks(centers, self.request.blocks)

    def _parts(self, alpha: float) -> tuple[Floats, Floats]:
        import pydoe

        star, _ = pydoe.star(self.numbers, alpha="faced")
        return self._settings(fraction(self.numbers, self._cube_runs) / alpha), self._settings(star)

    def _in_orthogonal_blocks(self, centers: int) -> Layout:
        """The axial runs are the last block. Alpha gives a factor the same mean square there as in the others."""
        last = self.request.blocks - 1
        of_centers = even_blocks(centers, last + 1)
        axial_centers = int((of_centers == last).sum())
        cube, star = self._parts(1.0)
        cube_share = len(cube) / (len(cube) + centers - axial_centers)
        alpha = math.sqrt(cube_share * self.numbers * (len(star) + axial_centers) / len(star))
        cube, star = self._parts(max(alpha, 1.0))
        blocks = np.concatenate([balanced_blocks(self.space, cube, last), np.full(len(star), last), of_centers])
        notes = [
            f"The last block holds the axial runs, at α = {max(alpha, 1.0):.3g}. {centers} runs are at the center.",
            _CORNERS_NOTE,
        ]
        return Layout("Central composite design", np.vstack([cube, star, self.center_runs(centers)]), blocks, notes)

    def lay_out(self, runs: int) -> Layout:
        least = self.combinations(self.ungraded)
        if self.is_face_centered:
            return self.filled("Face-centered composite design", np.vstack(self._parts(1.0)), runs, least_centers=least)
        blocks = self.request.blocks
        centers = runs - self._core_runs
        splits_evenly = blocks in (2, 3, 5) and self._cube_runs // (blocks - 1) > self.numbers
        if splits_evenly and centers <= MOST_CENTER_RUNS * blocks:
            return self._in_orthogonal_blocks(centers)
        alpha = self._cube_runs**0.25
        layout = self.filled("Central composite design", np.vstack(self._parts(alpha)), runs, least_centers=least)
        layout.notes.append(f"The axial runs, at α = {alpha:.3g}, lie at the ends of the ranges.")
        layout.notes.append(_CORNERS_NOTE)
        return layout


class FaceCentered(Composite):
    name = "face-centered"
    purpose = "fits a curved surface with three levels of each factor, out to the corners of the ranges"

    @property
    def is_face_centered(self) -> bool:
        return True
