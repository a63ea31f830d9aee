import { Building2, Check, LogOut, UserRound } from "lucide-react";
import { useNavigate } from "react-router";
import { client, useMe } from "@/api";
import { Badge, MenuItem, MenuLabel, MenuSeparator } from "@/ui";
import { toast } from "@/ui/toast";

/** A full load, so that nothing fetched for one organisation or person is shown to the next. */
const leaveFor = (path: string, request: Promise<unknown>) =>
  request.then(
    () => location.assign(path),
    (error: Error) => toast(error.message, { tone: "bad" }),
  );

export default function AccountItems() {
  const { organisation, organisations } = useMe();
  const navigate = useNavigate();
  return (
    <>
      {organisations.length > 1 && (
        <>
          <MenuSeparator />
          <MenuLabel>Organisations</MenuLabel>
          {organisations.map(({ id, name, is_sandbox }) => (
            <MenuItem
              key={id}
              icon={id === organisation.id ? Check : Building2}
              onSelect={() => leaveFor("/", client.POST("/v1/auth/switch", { body: { org_id: id } }))}
            >
              {name} {is_sandbox && <Badge>Sandbox</Badge>}
            </MenuItem>
          ))}
        </>
      )}
      <MenuSeparator />
      <MenuItem icon={UserRound} onSelect={() => navigate("/settings/account")}>
        My account
      </MenuItem>
      <MenuItem icon={LogOut} onSelect={() => leaveFor("/sign-in", client.POST("/v1/auth/sign-out"))}>
        Sign out
      </MenuItem>
    </>
  );
}
