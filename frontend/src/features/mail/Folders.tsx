import { useLocation, useNavigate } from "react-router";
import { Segments } from "@/ui";

export function Folders() {
  const options = { "/mail": "Received", "/mail/sent": "Outbox" };
  return <Segments label="Folder" options={options} value={useLocation().pathname} onChange={useNavigate()} />;
}
