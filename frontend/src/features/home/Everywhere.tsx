import { CirclePause } from "lucide-react";
import { useEffect } from "react";
import { useOrg } from "@/api";
import { Banner } from "@/ui";
import { KillSwitch } from "./Controls";
import { follow } from "./feed";
import { Tour } from "./Tour";

export default function Everywhere() {
  useEffect(follow, []);
  return (
    <>
      {useOrg().paused && (
        <Banner tone="bad" icon={CirclePause} title="The agent is paused." action={<KillSwitch />}>
          It applies no cash and sends no mail.
        </Banner>
      )}
      <Tour />
    </>
  );
}
