// In a cluster, the upper 12 bits of a seat's number are the number of the node that holds the seat.
export const MAX_NODES = 4095
export const SEATS_PER_NODE = 2 ** 20
export const nodeOf = (seat: number): number => Math.floor(seat / SEATS_PER_NODE)
