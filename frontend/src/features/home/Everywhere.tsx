import { CirclePause } from "lucide-react";
import { useEffect } from "react";
import { useOrg } from "@/api";
import { KillSwitch } from "./Controls";
import { follow } from "./feed";
import { Tour } from "./Tour";

export default function Everywhere() {
  useEffect(follow, []);
  return (
    <>
      {useOrg().paused && (
        <div role="status" className="flex items-center gap-2 border-b bg-bad-wash py-1.5 pr-2 pl-4 text-bad md:pl-6">
          <CirclePause />
          <p className="flex-1 py-1.5">
            <strong className="font-semibold">The agent is paused.</strong> It applies no cash and sends no mail.
          </p>
          <KillSwitch />
        </div>
      )}
      <Tour />
    </>
  );
}
