"""A direct implementation of the rules in docs/models/packets.md, with one heap of events.

It supports pause, buffers and a fixed window on fixed routes. No host both sends and receives.
"""

import collections
import dataclasses
import heapq
import itertools
import math

END, RESUME, PAUSE, ARRIVAL, TIMEOUT, START = range(6)  # the order at one instant
ACK_BYTES = 64


@dataclasses.dataclass(eq=False)
class Port:
    byte_time: int
    latency: int
    queue: collections.deque = dataclasses.field(default_factory=collections.deque)
    is_busy: bool = False
    is_paused: bool = False
    has_sent_pause: bool = False
    depth: int = 0
    peak_depth: int = 0
    ingress_bytes: int = 0


@dataclasses.dataclass(eq=False)
class Transfer:
    route: list
    ack_route: list
    unsent_sizes: list  # wire bytes, by sequence number
    received: set = dataclasses.field(default_factory=set)
    sizes: list = dataclasses.field(default_factory=list)
    unacked_count: int = 0
    is_at_source: bool = False
    arrived: int = None


Packet = collections.namedtuple("Packet", "transfer number is_ack is_new route hop size")


@dataclasses.dataclass
class Simulation:
    xoff: float = math.inf
    xon: int = 0
    buffer: float = math.inf
    rto: int = 0
    window: float = math.inf

    def run(self, transfers_by_start):
        self.now, self.drop_count, self.events, self.counter = 0, 0, [], itertools.count()
        for start, transfer in transfers_by_start:
            self.schedule(start, START, self.send_new_packet, transfer)
        while self.events:
            self.now, _, _, handler, arguments = heapq.heappop(self.events)
            handler(*arguments)

    def schedule(self, delay, kind, handler, *arguments):
        heapq.heappush(self.events,
                       (self.now + delay, kind, next(self.counter), handler, arguments))

    def send_new_packet(self, transfer):
        if transfer.unsent_sizes and not transfer.is_at_source \
                and transfer.unacked_count < self.window:
            transfer.is_at_source = True
            transfer.unacked_count += 1
            transfer.sizes.append(transfer.unsent_sizes.pop(0))
            self.send_data(transfer, len(transfer.sizes) - 1, True)

    def send_data(self, transfer, number, is_new):
        self.enqueue(Packet(transfer, number, False, is_new, transfer.route, 0,
                            transfer.sizes[number]))

    def enqueue(self, packet):
        packet.route[packet.hop].queue.append(packet)
        self.start_transmission(packet.route[packet.hop])

    def start_transmission(self, port):
        if port.queue and not port.is_busy and not port.is_paused:
            port.is_busy = True
            packet = port.queue.popleft()
            self.schedule(packet.size * port.byte_time, END, self.end_transmission, port, packet)

    def set_paused(self, port, is_paused):
        port.is_paused = is_paused
        self.start_transmission(port)

    def send_signal(self, port, kind):
        port.has_sent_pause = kind == PAUSE
        self.schedule(port.latency, kind, self.set_paused, port, kind == PAUSE)

    def end_transmission(self, port, packet):
        if packet.hop > 0:
            port.depth -= packet.size
            ingress = packet.route[packet.hop - 1]
            ingress.ingress_bytes -= packet.size
            if ingress.has_sent_pause and ingress.ingress_bytes < self.xon:
                self.send_signal(ingress, RESUME)
        elif packet.is_new:
            packet.transfer.is_at_source = False
            self.send_new_packet(packet.transfer)
        next_packet = packet._replace(hop=packet.hop + 1)
        self.schedule(port.latency, ARRIVAL,
                      self.forward if next_packet.hop < len(packet.route) else self.receive,
                      next_packet)
        port.is_busy = False
        self.start_transmission(port)

    def forward(self, packet):
        ingress, port = packet.route[packet.hop - 1:packet.hop + 1]
        if port.depth + packet.size > self.buffer:
            self.drop_count += 1
            self.schedule(self.rto, TIMEOUT, self.send_data, packet.transfer, packet.number, False)
            return
        port.depth += packet.size
        port.peak_depth = max(port.peak_depth, port.depth)
        ingress.ingress_bytes += packet.size
        if not ingress.has_sent_pause and ingress.ingress_bytes > self.xoff:
            self.send_signal(ingress, PAUSE)
        self.enqueue(packet)

    def receive(self, packet):
        transfer = packet.transfer
        if packet.is_ack:
            transfer.unacked_count -= 1
            self.send_new_packet(transfer)
            return
        if packet.number not in transfer.received:
            transfer.received.add(packet.number)
            transfer.arrived = self.now
        if self.window < math.inf:
            self.enqueue(Packet(transfer, packet.number, True, False, transfer.ack_route, 0,
                                ACK_BYTES))
