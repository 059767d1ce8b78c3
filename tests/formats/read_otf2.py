"""Reads the archives that are named as arguments with the otf2 module, and prints a line of JSON
for each: its definitions, and each task's events as [name, time, {field: value}]."""

import json
import sys

import otf2

FIELDS = ("region", "sender", "receiver", "communicator", "msg_tag", "msg_length", "request_id",
          "collective_op", "root", "size_sent", "size_received")


def to_json_value(value):
    return value if isinstance(value, int) else getattr(value, "name", str(value))


def read_archive(path):
    with otf2.reader.open(path) as trace:
        definitions = trace.definitions
        ranks = {location: rank for rank, location in enumerate(definitions.locations)}
        events = [[] for _ in ranks]
        for location, event in trace.events:
            fields = {key: to_json_value(value) for key, value in vars(event).items()
                      if key in FIELDS}
            events[ranks[location]].append([type(event).__name__, event.time, fields])
        return {
            "resolution": definitions.clock_properties.timer_resolution,
            "length": definitions.clock_properties.trace_length,
            "counts": [location.number_of_events for location in ranks],
            "communicators": {comm.name: [ranks[member] for member in comm.group.members]
                              for comm in definitions.comms},
            "regions": {region.name: [region.source_file, region.begin_line_number,
                                      region.end_line_number] for region in definitions.regions},
            "roles": {region.name: str(region.region_role).split(".")[-1]
                      for region in definitions.regions},
            "events": events,
        }


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(json.dumps(read_archive(argument)))
