"""A kill just before or just after any write changes nothing about where things end up."""

from collections import deque

import pytest

from lives.crashes import live, record
from lives.scenarios import SCENARIOS

TRIES = 3


@pytest.mark.parametrize("name", SCENARIOS, ids=lambda name: name.replace(" ", "_"))
def test_a_kill_at_any_write_ends_as_an_undisturbed_run_does(name, kube, new_stage, sample, record_property):
    scenario = SCENARIOS[name]
    kube.apply_all(scenario.scenery)
    stage = new_stage(scenario.controllers)
    recordings = record(stage, scenario)
    assert all(each.points for each in recordings if each.phase.crashes)

    # One life takes a point from each phase, so that the phases before need no run of their own.
    queues = [deque((point, 1) for point in sample(each.points, 1)) for each in recordings]
    kills, missed = 0, []
    while any(queues):
        turn = [queue.popleft() if queue else (None, 0) for queue in queues]
        met = live(stage, recordings, [point for point, _ in turn])
        kills += sum(met)
        for queue, (point, tries), was_met in zip(queues, turn, met, strict=True):
            if point and not was_met:
                if tries < TRIES:
                    queue.append((point, tries + 1))
                else:
                    missed.append(point)

    # How often a status is written depends on how events fall together. What is sent to a cloud does not.
    assert [str(point) for point in missed if not point.write.startswith("kubernetes ")] == []
    counts = {"points": sum(len(each.points) for each in recordings), "kills": kills, "not met again": len(missed)}
    record_property("counts", counts | {"orphaned configs": stage.orphans})
