import { Button, ComboBox, Input, Label, ListBox, ListBoxItem, Popover } from "react-aria-components";
import { mount, useReported } from "../../mount.jsx";

mount(function Order() {
  const [presses, setPresses] = useReported("presses", 0);
  const [variety, setVariety] = useReported("variety", null);
  return (
    <>
      <Button onPress={() => setPresses((count) => count + 1)}>Add packet</Button>
      <p>{presses} packets</p>
      <ComboBox selectedKey={variety} onSelectionChange={setVariety}>
        <Label>Variety</Label>
        <Input />
        <Button>▼</Button>
        <Popover style={{ border: "1px solid gray", background: "white" }}>
          <ListBox>
            <ListBoxItem id="chard">Chard</ListBoxItem>
            <ListBoxItem id="chicory">Chicory</ListBoxItem>
            <ListBoxItem id="kale">Kale</ListBoxItem>
          </ListBox>
        </Popover>
      </ComboBox>
    </>
  );
});
