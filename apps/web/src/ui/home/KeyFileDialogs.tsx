import { KeyFileError, PASSPHRASE_LENGTH } from '@sotto/client'
import { LIMITS, t, UserError } from '@sotto/protocol'
import { Download, Upload } from 'lucide-react'
import { type ReactNode, type SubmitEvent, useState } from 'react'
import { download } from '../../state/files.ts'
import type { HostKeyStore } from '../../state/host-key-store.ts'
import { DialogButton, ErrorMessage, Field, readForm } from '../common/index.ts'

const FILE_NAME = 'sotto-host-keys.json'
const secret = { type: 'password', required: true } as const

export function ExportKeys({ keys }: { keys: HostKeyStore }): ReactNode {
  async function save(field: (name: string) => string): Promise<string> {
    if (field('passphrase') !== field('again'))
      throw new UserError('invalid', t('The two passphrases differ.'))
    download(FILE_NAME, await keys.export(field('passphrase')), 'application/json')
    return t('Saved as {file}.', { file: FILE_NAME })
  }
  return (
    <DialogButton icon={Download} face={t('Export keys')} title={t('Export your host keys')}>
      <AsyncForm action={t('Save the file')} work={save}>
        <p className="quiet">
          {t(
            'Whoever has the file and its passphrase can host as you. Use at least {least} characters. A lost passphrase cannot be recovered.',
            { least: PASSPHRASE_LENGTH.least },
          )}
        </p>
        <Field label={t('Passphrase')} name="passphrase" autoComplete="new-password" {...secret} />
        <Field label={t('The same again')} name="again" autoComplete="new-password" {...secret} />
      </AsyncForm>
    </DialogButton>
  )
}

export function ImportKeys({ keys }: { keys: HostKeyStore }): ReactNode {
  const [file, setFile] = useState<File>()
  async function load(field: (name: string) => string): Promise<string> {
    if (file!.size > LIMITS.keyFileBytes) throw new KeyFileError('too-large')
    const text = await file!.text().catch(() => {
      throw new UserError('invalid', t('That file could not be read.'))
    })
    const count = await keys.import(text, field('passphrase'))
    return t('Imported your host key and {count, plural, one {# meeting} other {# meetings}}.', { count })
  }
  return (
    <DialogButton icon={Upload} face={t('Import keys')} title={t('Import host keys')}>
      <AsyncForm action={t('Unlock and import')} work={load}>
        <p className="quiet">
          {t('The meetings here stay. New ones will be hosted under the file’s host key.')}
        </p>
        <Field
          label={t('Key file')}
          type="file"
          required
          onChange={(event) => setFile(event.target.files?.[0])}
        />
        <Field label={t('Passphrase')} name="passphrase" autoComplete="current-password" {...secret} />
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
      <output>{state.busy ? t('Working…') : state.done}</output>
      <div className="row">
        <button className="primary">{action}</button>
        <button type="button" onClick={(event) => event.currentTarget.closest('dialog')?.close()}>
          {t('Close')}
        </button>
      </div>
    </form>
  )
}
