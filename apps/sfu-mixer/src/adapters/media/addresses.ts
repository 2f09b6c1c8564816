import { lookup } from 'node:dns/promises'
import { isIP } from 'node:net'
import { networkInterfaces } from 'node:os'
import ipaddr from 'ipaddr.js'
import { notLocalAddress, StartError } from '../../start-error.ts'

/** Each address is offered for UDP and for TCP, and a media answer has room for 16 candidates. */
const MAX_ANNOUNCED = 8
const HOST_NAME = /^(?!-)[a-z\d-]{1,63}(\.[a-z\d-]{1,63})*$/i

export interface MediaAddresses {
  /** At most one address for each IP version. */
  listen: string[]
  announced: string[]
}

export const isWildcard = (ip: string): boolean => ip === '0.0.0.0' || ip === '::'
export const isLoopback = (ip: string): boolean =>
  ipaddr.isValid(ip) && ipaddr.process(ip).range() === 'loopback'

const NOT_PUBLIC = ['loopback', 'private', 'carrierGradeNat', 'uniqueLocal', 'linkLocal']
export const isPublic = (ip: string): boolean =>
  ipaddr.isValid(ip) && !NOT_PUBLIC.includes(ipaddr.process(ip).range())

export function inUrl(host: string): string {
  return host.includes(':') ? `[${host}]` : host
}

export function ownAddresses(): string[] {
  return Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ internal, address }) => !internal && ipaddr.process(address).range() !== 'linkLocal')
    .map(({ address }) => address)
    .sort((a, b) => isIP(a) - isIP(b))
    .slice(0, MAX_ANNOUNCED)
}

export async function mediaAddresses(host: string, names: readonly string[]): Promise<MediaAddresses> {
  const { address: ip } = await lookup(host, { order: 'ipv4first' }).catch(() => {
    throw notLocalAddress(host)
  })
  if (names.length === 0 && isWildcard(ip)) {
    const own = ownAddresses()
    throw new StartError(
      `Listening on ${host} needs --announce, with the address that clients reach this machine at.` +
        (own.length > 0 ? ` Unless it is behind a NAT, that is among: ${own.join(' ')}` : ''),
    )
  }
  if (names.length === 0) return { listen: [ip], announced: [ip] }
  const families = ip === '::' ? [4, 6] : [isIP(ip)]
  const announced = [...new Set((await Promise.all(names.map((name) => addressesOf(name, families)))).flat())]
  if (announced.length > MAX_ANNOUNCED)
    throw new StartError(
      `--announce comes to ${announced.length} addresses, and clients take at most ${MAX_ANNOUNCED}.`,
    )
  return { listen: ip === '::' ? ['0.0.0.0', '::'] : [ip], announced }
}

/** A host name is announced together with its addresses, because Firefox accepts only addresses. */
async function addressesOf(name: string, families: number[]): Promise<string[]> {
  if (isWildcard(name) || !(isIP(name) ? !name.includes('%') : HOST_NAME.test(name) && /[a-z]/i.test(name)))
    throw new StartError(
      `"${name}" cannot be announced. Give an address like 203.0.113.7 or a name, with no port.`,
    )
  if (isIP(name) === 6 && !families.includes(6))
    throw new StartError(
      `${name} is an IPv6 address, and the sound listens on IPv4 only. Listen on :: for both.`,
    )
  if (isIP(name)) return [name]
  const found = await lookup(name, { all: true, order: 'ipv4first' }).catch(() => [])
  // Debian gives a machine's own name a loopback address.
  const usable = found.filter(
    ({ address, family }) => families.includes(family) && (name === 'localhost' || !isLoopback(address)),
  )
  return [...usable.map(({ address }) => address), name]
}
