import { DatePicker, Form } from "antd";
import { mount } from "../../mount.jsx";

mount(() => (
  <Form onValuesChange={({ sown }) => report("sown", sown?.format("YYYY-MM-DD") ?? null)}>
    <Form.Item name="sown" label="Sown">
      <DatePicker />
    </Form.Item>
  </Form>
));
