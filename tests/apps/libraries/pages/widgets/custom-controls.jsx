import { Autocomplete, Slider as MuiSlider, TextField } from "@mui/material";
import { Select, Slider, Typography } from "antd";
import { mount, useReported } from "../../mount.jsx";

const BEDS = Array.from({ length: 30 }, (_, at) => ({ value: at, label: `Bed ${at}` }));
const wide = { width: 300 };

mount(() => {
  const [title, setTitle] = useReported("title", "Spring plan");
  return (
    <>
      <Typography.Paragraph editable={{ onChange: setTitle, triggerType: ["text"] }}>
        {title}
      </Typography.Paragraph>
      <MuiSlider
        getAriaLabel={(at) => ["From", "To"][at]}
        defaultValue={[20, 40]}
        onChangeCommitted={(_, it) => report("span", it)}
      />
      <Slider ariaLabelForHandle="Seeds" max={2000} onChangeComplete={(it) => report("seeds", it)} />
      <Select aria-label="Bed" style={wide} options={BEDS} onChange={(it) => report("bed", it)} />
      <Select
        aria-label="Watered"
        mode="multiple"
        style={wide}
        options={BEDS}
        onChange={(it) => report("watered", it)}
      />
      <Select
        aria-label="Tags"
        mode="tags"
        tokenSeparators={[","]}
        style={wide}
        onChange={(it) => report("tags", it)}
      />
      <Autocomplete
        multiple
        disableCloseOnSelect
        options={["Kale", "Leek"]}
        onChange={(_, it) => report("varieties", it)}
        renderInput={(field) => <TextField {...field} label="Varieties" />}
      />
    </>
  );
});
