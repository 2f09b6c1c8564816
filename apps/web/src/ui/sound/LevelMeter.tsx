import { t } from '@sotto/protocol'
import { type ReactNode, useEffect, useRef } from 'react'
import type { AudioDevices } from '../../audio/audio-devices.ts'

const METER_MS = 80
/** The level is rounded to this many steps, so that a steady level causes no repainting. */
const STEPS = 24

export function LevelMeter({ devices, muted }: { devices: AudioDevices; muted: boolean }): ReactNode {
  const meter = useRef<HTMLMeterElement>(null)
  useEffect(() => {
    const timer = setInterval(() => {
      const level = muted ? 0 : Math.round(STEPS * devices.level()) / STEPS
      if (meter.current && meter.current.value !== level) meter.current.value = level
    }, METER_MS)
    return () => clearInterval(timer)
  }, [devices, muted])
  return <meter ref={meter} aria-label={t('Microphone level')} />
}
