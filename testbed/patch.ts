export type Undo = () => void

type Method = (...args: never[]) => unknown
type MethodNames<T> = { [Name in keyof T]: T[Name] extends Method ? Name : never }[keyof T]
type Altered<T, Original> = Original extends (...args: infer Args) => infer Result
  ? (this: T, original: Original, ...args: Args) => Result
  : never

/** Replaces a method by one that is given the original first. Unlike a spy, it works outside vitest. */
export function patch<T extends object, Name extends MethodNames<T>>(
  prototype: T,
  name: Name,
  altered: Altered<T, T[Name]>,
): Undo {
  const original = prototype[name] as Method
  if (typeof original !== 'function') throw new TypeError(`There is no method ${String(name)} to patch.`)
  prototype[name] = function (this: T, ...args: never[]): unknown {
    return Reflect.apply(altered, this, [original.bind(this), ...args])
  } as T[Name]
  return () => void (prototype[name] = original as T[Name])
}

/** Replaces a getter by one that is given the original's value. */
export function patchGetter<T extends object, Name extends keyof T>(
  prototype: T,
  name: Name,
  altered: (this: T, value: T[Name]) => T[Name],
): Undo {
  const original = Object.getOwnPropertyDescriptor(prototype, name)
  if (!original?.get) throw new TypeError(`There is no getter ${String(name)} to patch.`)
  Object.defineProperty(prototype, name, {
    get(this: T) {
      return altered.call(this, original.get!.call(this) as T[Name])
    },
  })
  return () => void Object.defineProperty(prototype, name, original)
}

export function together(...undos: Undo[]): Undo {
  return () => undos.toReversed().forEach((undo) => undo())
}
