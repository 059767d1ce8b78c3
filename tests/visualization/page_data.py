"""Parses the JSON embedded in a page. backends/visualization/page/data.js describes it."""

import base64
import collections
import collections.abc
import itertools
import json
import re
from decimal import Decimal

ACTIVITIES = ("compute", "send", "receive", "await", "sync", "collective",
              "deadlocked")
Operation = collections.namedtuple(
    "Operation", "task begin end activity line mnemonic region_id bytes peer next "
    "departure_time arrival_time receive_end_time",
    defaults=[None] * 6)

LAYOUT_LOCAL, LAYOUT_PEER, LAYOUT_ALLTOALLV, LAYOUT_ARROW = range(4)
FIELD_COUNT = 10
# For each bit mask, the indices of its set bits.
MASK_FIELDS = [[field for field in range(FIELD_COUNT) if mask >> field & 1]
               for mask in range(1 << FIELD_COUNT)]


def read_varints(data):
    value = shift = 0
    for byte in data:
        if byte < 128:
            yield value | byte << shift
            value = shift = 0
        else:
            value |= (byte - 128) << shift
            shift += 7


def convert_to_nanoseconds(picoseconds):
    return Decimal(picoseconds) / 1000 if picoseconds % 1000 else picoseconds // 1000


class OperationList(collections.abc.Sequence):
    """A list of Operation, decoded on demand. page/operation_table.js describes the format."""

    def __init__(self, encoded):
        self.encoded = encoded
        self.records = []
        self.decoder = self.decode_records()

    def decode_records(self):
        """Yields (type index, task, begin, fields) for each operation, in picoseconds."""
        fields_by_type = [(0,) * FIELD_COUNT] * len(self.encoded["types"])
        varints = read_varints(base64.b64decode(self.encoded["records"]))
        task = end = 0
        for type_index, mask in zip(varints, varints):
            fields = fields_by_type[type_index]
            if mask:
                fields = list(fields)
                for field, bits in zip(MASK_FIELDS[mask], varints):
                    fields[field] = -(bits >> 1) if bits & 1 else bits >> 1
                fields = fields_by_type[type_index] = tuple(fields)
            task += fields[6]
            begin = (0 if fields[6] else end) + fields[7]
            end = begin + fields[0]
            yield type_index, task, begin, fields

    def get_record(self, index):
        self.records += itertools.islice(self.decoder, max(index + 1 - len(self.records), 0))
        assert index < len(self.records), f"record {index} of {len(self)} is missing"
        return self.records[index]

    def get_mnemonic(self, index):
        return self.encoded["types"][self.get_record(index)[0]][2]

    def find_completion_time(self, index):
        """The end of the receive at `index`, or of the next await if it is asynchronous."""
        if self.get_mnemonic(index) == "irecv":
            index = next((later for later in range(index, len(self))
                          if self.get_mnemonic(later) == "await"), None)
        if index is None:
            return 0
        _, _, begin, fields = self.get_record(index)
        return begin + fields[0]

    def __len__(self):
        return self.encoded["count"]

    def __eq__(self, other):
        return list(self) == list(other)

    def __getitem__(self, index):
        index = range(len(self))[index]
        if isinstance(index, range):
            return [self[element] for element in index]
        type_index, task, begin, fields = self.get_record(index)
        duration, peer, offset, departure, flight, size, _, _, received_size, receive_end = fields
        *type_values, layout = self.encoded["types"][type_index]
        values = [task, *map(convert_to_nanoseconds, (begin, begin + duration)), *type_values]
        if layout != LAYOUT_LOCAL:
            values += [[size, received_size] if layout == LAYOUT_ALLTOALLV else size,
                       task + peer, index + offset if offset else -1]
        if layout == LAYOUT_ARROW:
            values += map(convert_to_nanoseconds,
                          (begin + departure, begin + departure + flight,
                           self.find_completion_time(index + offset) + receive_end))
        return Operation(*values)


def read_page_data(path):
    """Times are exact: integers, or Decimals. The runs in a sweep's page are decoded too."""
    text = path.read_text(encoding="utf-8")
    match = re.search(r'<script id="data" type="application/json">(.*?)</script>',
                      text,
                      re.DOTALL)
    data = json.loads(match[1], parse_float=Decimal)
    for run in [data, *dict(data.get("runs", [])).values()]:
        if "operations" in run:
            run["operations"] = OperationList(run["operations"])
    return data


def get_grid_shares(data, task_bin, activity):
    """The activity's share of each bin of time, from 0 to 1."""
    shares = base64.b64decode(data["grid"]["shares"])
    row_length = data["grid"]["timeBinCount"] * len(ACTIVITIES)
    first = task_bin * row_length + ACTIVITIES.index(activity)
    return [share / 255
            for share in shares[first:(task_bin
                                       + 1) * row_length:len(ACTIVITIES)]]


def exceed_operation_limit(pattern, task_count):
    """Appends enough operations of zero duration to `pattern` to make its page aggregated."""
    return (f"{pattern.rstrip('.')} then for {2**20 // task_count + 1} repetitions "
            "all tasks compute for 0 microseconds.")
