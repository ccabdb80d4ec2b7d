import * as Dialog from "@radix-ui/react-dialog";
import * as Menu from "@radix-ui/react-dropdown-menu";
import { mount, useReported } from "../../mount.jsx";

const panel = { padding: 12, border: "1px solid gray", background: "white" };

function Actions() {
  const item = (name) => <Menu.Item onSelect={() => report("chosen", name)}>{name}</Menu.Item>;
  return (
    <Menu.Root>
      <Menu.Trigger>Actions</Menu.Trigger>
      <Menu.Portal>
        <Menu.Content style={panel}>
          {item("Water")}
          {item("Harvest")}
          <Menu.Sub>
            <Menu.SubTrigger>Move to</Menu.SubTrigger>
            <Menu.Portal>
              <Menu.SubContent style={panel}>{item("Greenhouse")}</Menu.SubContent>
            </Menu.Portal>
          </Menu.Sub>
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

function Rename() {
  const [open, setOpen] = useReported("open", false);
  const [name, setName] = useReported("name", "North bed");
  const save = (data) => {
    setName(data.get("name"));
    setOpen(false);
  };
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger>Rename</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay style={{ position: "fixed", inset: 0, background: "#0006" }} />
        <Dialog.Content style={{ ...panel, position: "fixed", top: "30%", left: "30%" }}>
          <Dialog.Title>Rename the bed</Dialog.Title>
          <Dialog.Description>The name goes on its label.</Dialog.Description>
          <form action={save}>
            <label>
              Bed name <input name="name" defaultValue={name} />
            </label>
            <button type="submit">Save</button>
          </form>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

mount(() => (
  <>
    <Actions /> <Rename />
  </>
));
