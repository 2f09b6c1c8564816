import { z } from 'zod'
import { u32 } from './encoding.ts'

/** Defines a WebSocket message. docs/wire-format.md says how to name one, and where to add it. */
export function message<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape })
}

/** The server's number for one connection to a meeting. */
export const seat = u32
/** The number by which frames and masks name the audio key that they are under. */
export const epoch = u32.min(1)
