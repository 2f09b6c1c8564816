import { KeyFileError, PASSPHRASE_LENGTH } from '@sotto/client'
import { LIMITS, UserError } from '@sotto/protocol'
import { Download, Upload } from 'lucide-react'
import { type ReactNode, type SubmitEvent, useState } from 'react'
import { download } from '../../state/download.ts'
import type { HostKeyStore } from '../../state/host-key-store.ts'
import { DialogButton, ErrorMessage, Field, readForm } from '../common/index.ts'

const FILE_NAME = 'sotto-host-keys.json'
const secret = { type: 'password', required: true, maxLength: PASSPHRASE_LENGTH.most } as const

export function ExportKeys({ keys }: { keys: HostKeyStore }): ReactNode {
  async function save(field: (name: string) => string): Promise<string> {
    if (field('passphrase') !== field('again')) throw new UserError('invalid', 'The two passphrases differ.')
    download(FILE_NAME, await keys.export(field('passphrase')), 'application/json')
    return `Saved as ${FILE_NAME}.`
  }
  return (
    <DialogButton icon={Download} face="Export keys" title="Export your host keys">
      <AsyncForm action="Save the file" work={save}>
        <p className="quiet">
          Whoever has the file and its passphrase can host as you. Use at least {PASSPHRASE_LENGTH.least}{' '}
          characters. A lost passphrase cannot be recovered.
        </p>
        <Field label="Passphrase" name="passphrase" autoComplete="new-password" {...secret} />
        <Field label="The same again" name="again" autoComplete="new-password" {...secret} />
      </AsyncForm>
    </DialogButton>
  )
}

export function ImportKeys({ keys }: { keys: HostKeyStore }): ReactNode {
  const [file, setFile] = useState<File>()
  async function load(field: (name: string) => string): Promise<string> {
    if (file!.size > LIMITS.keyFileBytes) throw new KeyFileError('too-large')
    const text = await file!.text().catch(() => {
      throw new UserError('invalid', 'That file could not be read.')
    })
    const count = await keys.import(text, field('passphrase'))
    return `Imported your host key and ${count} ${count === 1 ? 'meeting' : 'meetings'}.`
  }
  return (
    <DialogButton icon={Upload} face="Import keys" title="Import host keys">
      <AsyncForm action="Unlock and import" work={load}>
        <p className="quiet">The meetings here stay. New ones will be hosted under the file’s host key.</p>
        <Field label="Key file" type="file" required onChange={(event) => setFile(event.target.files?.[0])} />
        <Field label="Passphrase" name="passphrase" autoComplete="current-password" {...secret} />
      </AsyncForm>
    </DialogButton>
  )
}

interface AsyncFormProps {
  action: string
  /** Returns the message to show on success. */
  work: (field: (name: string) => string) => Promise<string>
  children: ReactNode
}

/** A form that shows progress, because deriving a key from a passphrase takes a second or more. */
function AsyncForm({ action, work, children }: AsyncFormProps): ReactNode {
  const [state, setState] = useState<{ busy?: boolean; done?: string; problem?: string }>({})

  async function submit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    const field = readForm(event)
    if (state.busy) return
    setState({ busy: true })
    try {
      setState({ done: await work(field) })
    } catch (error) {
      setState({ problem: (error as Error).message })
    }
  }

  return (
    <form className="stack" onSubmit={(event) => void submit(event)}>
      {children}
      <ErrorMessage>{state.problem}</ErrorMessage>
      <output>{state.busy ? 'Working…' : state.done}</output>
      <div className="row">
        <button className="primary">{action}</button>
        <button type="button" onClick={(event) => event.currentTarget.closest('dialog')?.close()}>
          Close
        </button>
      </div>
    </form>
  )
}
