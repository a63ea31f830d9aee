import { Download, KeyRound, Stamp } from "lucide-react";
import { api, client, reply, useAct, useList, useMay } from "@/api";
import { Button, Card, Day, Dialog, Empty, LinkButton, ListTable } from "@/ui";

const CAUSES = { daily: "Daily", period_lock: "Period lock", request: "On request" };

export function Checkpoints() {
  const may = useMay();
  const sign = useAct(() => reply(client.POST("/v1/audit/checkpoints")), { done: "Checkpoint signed" });
  return (
    <Card
      title="Checkpoints"
      description="Keep one outside Settle: it proves later that history only grew."
      flush
      actions={
        <>
          <Dialog
            title="Public keys"
            description="Give these to your auditor, who checks the bundle and the checkpoints with them."
            trigger={<Button icon={KeyRound}>Keys</Button>}
          >
            <Keys />
          </Dialog>
          {may("verify") && (
            <Button busy={sign.isPending} onClick={() => sign.mutate()}>
              Sign one now
            </Button>
          )}
        </>
      }
    >
      <ListTable
        label="Checkpoints"
        list={useList("/v1/audit/checkpoints")}
        empty={
          <Empty icon={Stamp} title="No checkpoint yet">
            One is signed each day and at each period lock.
          </Empty>
        }
        columns={[
          { header: "Signed", grow: true, cell: (row) => <Day at={row.signed_at} /> },
          { header: "Why", cell: (row) => CAUSES[row.cause] },
          { header: "Events", numeric: true, cell: (row) => row.length.toLocaleString() },
          {
            header: "",
            cell: (row) => (
              <LinkButton to={`/v1/audit/checkpoints/${row.id}/note`} download variant="ghost" icon={Download}>
                Download
              </LinkButton>
            ),
          },
        ]}
      />
    </Card>
  );
}

function Keys() {
  const { keys } = api.useSuspenseQuery("get", "/v1/audit/keys").data;
  return keys.map((key) => (
    <p key={key} className="rounded-lg bg-wash p-3 font-mono text-xs wrap-anywhere select-all">
      {key}
    </p>
  ));
}
