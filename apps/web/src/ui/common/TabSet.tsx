import { createContext, memo, type ReactNode, use } from 'react'
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components'

export interface TabEntry {
  id: string
  title: ReactNode
  content: ReactNode
  /** Its content keeps its state while another tab is shown. */
  staysMounted?: boolean
}

interface Props {
  label: string
  className: string
  selected: string
  /** Must keep its identity from one render to the next. */
  onSelect: (id: string) => void
  tabs: TabEntry[]
}

const Entries = createContext<TabEntry[]>([])

/** Tabs whose titles and contents can change without rendering React Aria's own parts, which are slow. */
export function TabSet(props: Props): ReactNode {
  return (
    <Entries value={props.tabs}>
      <Frame {...props} />
    </Entries>
  )
}

const outlineOf = ({ label, className, selected, tabs }: Props): string =>
  JSON.stringify([label, className, selected, tabs.map(({ id, staysMounted }) => [id, staysMounted])])

const Frame = memo(
  ({ label, className, selected, onSelect, tabs }: Props): ReactNode => (
    <Tabs className={className} selectedKey={selected} onSelectionChange={(key) => onSelect(String(key))}>
      <TabList aria-label={label}>
        {tabs.map(({ id }) => (
          <Tab key={id} id={id}>
            <Part id={id} part="title" />
          </Tab>
        ))}
      </TabList>
      {tabs.map(({ id, staysMounted }) => (
        <TabPanel key={id} id={id} shouldForceMount={staysMounted}>
          <Part id={id} part="content" />
        </TabPanel>
      ))}
    </Tabs>
  ),
  (before, now) => before.onSelect === now.onSelect && outlineOf(before) === outlineOf(now),
)

function Part({ id, part }: { id: string; part: 'title' | 'content' }): ReactNode {
  return <>{use(Entries).find((entry) => entry.id === id)?.[part]}</>
}
