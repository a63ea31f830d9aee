import { ReceiptText } from "lucide-react";
import { useNavigate } from "react-router";
import { useList, type Schemas } from "@/api";
import { Badge, Empty, LinkButton, ListPage, Money, type Column, type Tone } from "@/ui";

type Statement = Schemas["StatementView"];

const VERDICTS: Record<Statement["verdict"], [string, Tone]> = {
  no_contract: ["Not checked: no contract", "bad"],
  findings: ["Has findings", "warn"],
  waiting: ["Not all due yet", "info"],
  partly_checked: ["Some fees are not in the contract", "neutral"],
  clean: ["Clean", "good"],
};

const figure = (header: string, field: "gross" | "fees" | "fees_without_terms" | "claimed"): Column<Statement> => ({
  header,
  numeric: true,
  minor: field !== "claimed",
  cell: (statement) => <Money amount={statement[field]} currency={statement.currency} />,
});

const COLUMNS: Column<Statement>[] = [
  { header: "Platform", cell: (statement) => <span className="font-medium">{statement.provider}</span> },
  { header: "Statement", grow: true, cell: (statement) => statement.statement },
  {
    header: "Audit",
    roomy: true,
    cell: (statement) => <Badge tone={VERDICTS[statement.verdict][1]}>{VERDICTS[statement.verdict][0]}</Badge>,
  },
  { header: "Lines", numeric: true, minor: true, cell: (statement) => statement.lines.toLocaleString() },
  figure("Gross", "gross"),
  figure("Fees", "fees"),
  figure("Not checked", "fees_without_terms"),
  figure("Found", "claimed"),
];

export default function Statements() {
  const navigate = useNavigate();
  return (
    <ListPage
      title="Statements"
      description="Each is checked against your own contract, never against the rate that it prints."
      list={useList("/v1/fee-statements", { sort: "-id" })}
      columns={COLUMNS}
      onRow={({ provider, statement }) => void navigate(`/fees?${new URLSearchParams({ provider, statement })}`)}
      empty={
        <Empty icon={ReceiptText} title="No statements yet" action={<LinkButton to="/import">Import one</LinkButton>}>
          A statement appears here once a run has audited it.
        </Empty>
      }
    />
  );
}
