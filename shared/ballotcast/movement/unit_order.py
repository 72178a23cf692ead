"""Which units to show first in an account of a move."""

from ballotcast.v1.report_pb2 import Movement, UnitMovement


def leading_units(movement: Movement) -> list[UnitMovement]:
    """The units that moved, those first that did most to the electoral votes that each side can expect."""
    moved = [unit for unit in movement.units if unit.dem_electoral_votes]
    return sorted(moved, key=lambda unit: -abs(unit.dem_electoral_votes))
