import { humanize } from "@/lib/words";
import { Money, Table } from "@/ui";

interface Entry {
  debit?: string | null;
  credit?: string | null;
  amount?: number | null;
  currency?: string | null;
}

export function Journal({ entries }: { entries: Entry[] }) {
  return (
    <Table
      label="Ledger lines"
      rows={entries}
      columns={[
        { header: "Debit", cell: (entry) => humanize(entry.debit ?? "") },
        { header: "Credit", cell: (entry) => humanize(entry.credit ?? "") },
        { header: "Amount", numeric: true, cell: (entry) => <Money amount={entry.amount} currency={entry.currency} /> },
      ]}
    />
  );
}
