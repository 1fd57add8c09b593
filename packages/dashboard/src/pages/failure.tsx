import { Message } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { Document } from "../parts/layout.js";

const TITLES: Record<number, string> = {
  401: "This dashboard needs its token",
  404: "Not found",
  500: "Something went wrong",
};

export function FailurePage(props: { base: string; code: number; message: string }) {
  const title = TITLES[props.code] ?? "That was refused";
  const isLockedOut = props.code === 401 || props.code === 403;

  return (
    <Document base={props.base} title={title}>
      <main class="failure">
        <div class="card empty">
          <Icon name={isLockedOut ? "lock" : "alert"} />
          <h1>{title}</h1>
          <p id="failure" role="alert">
            <Message text={props.message} />
          </p>
          {!isLockedOut && (
            <div class="buttons">
              <a class="button" href={`${props.base}/`}>
                Overview
              </a>
              <a class="button" href={`${props.base}/inbox`}>
                Inbox
              </a>
            </div>
          )}
        </div>
      </main>
    </Document>
  );
}
