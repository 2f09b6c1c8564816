import { pino } from 'pino'
import { expect, test } from 'vitest'
import { mediaPorts, udpPortFor } from '../src/adapters/media/ports.ts'

const at = (address) => ({ listen: ['127.0.0.1'], announced: [address] })

test.each([
  [3000, '192.168.1.7', 3000],
  [443, '203.0.113.7', 443],
  [443, '192.168.1.7', 10_443],
  [444, '203.0.113.7', 10_444],
])('with the app on port %i at %s, sound goes to UDP port %i', (port, address, udpPort) => {
  expect(udpPortFor(port, at(address))).toBe(udpPort)
})

test('a TCP port that browsers refuse is refused at the start', async () => {
  const finding = mediaPorts(at('203.0.113.7'), 3000, { port: 3000, tcpPort: 993 }, pino({ enabled: false }))
  await expect(finding).rejects.toThrow('Browsers send no sound to TCP port 993')
})
