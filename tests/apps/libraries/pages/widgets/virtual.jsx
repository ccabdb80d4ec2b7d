import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import { mount } from "../../mount.jsx";

mount(function Packets() {
  const scroller = useRef(null);
  const list = useVirtualizer({
    count: 10_000,
    estimateSize: () => 30,
    getScrollElement: () => scroller.current,
  });
  return (
    <section ref={scroller} aria-label="Packets" style={{ height: 300, overflow: "auto" }}>
      <div style={{ height: list.getTotalSize(), position: "relative" }}>
        {list.getVirtualItems().map(({ key, index, start, size }) => (
          <button
            key={key}
            type="button"
            style={{ position: "absolute", top: start, height: size, width: "100%" }}
            onClick={() => report("picked", index + 1)}
          >
            Packet {index + 1}
          </button>
        ))}
      </div>
    </section>
  );
});
