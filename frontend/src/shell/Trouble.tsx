import { notifyManager } from "@tanstack/react-query";
import { CloudOff } from "lucide-react";
import { useSyncExternalStore } from "react";
import { ApiError, queryClient, refresh } from "@/api";
import { Banner, Button } from "@/ui";

const cache = queryClient.getQueryCache();
const subscribe = (changed: () => void) => cache.subscribe(notifyManager.batchCalls(changed));

function trouble() {
  const errors = cache.findAll({ type: "active" }).map((query) => query.state.error);
  return errors.find((error) => error instanceof ApiError && error.passing)?.message;
}

/** A screen keeps what it last read when the server fails, and leaves out what it never got. This says so. */
export function Trouble() {
  const message = useSyncExternalStore(subscribe, trouble);
  return (
    message && (
      <Banner
        tone="warn"
        icon={CloudOff}
        title="This screen may be out of date or incomplete."
        action={
          <Button className="text-ink" onClick={refresh}>
            Try again
          </Button>
        }
      >
        {message}
      </Banner>
    )
  );
}
