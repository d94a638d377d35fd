    case (paddr)
      8'h08: prdata=result;
      8'h0C: prdata=a>b?a:b;
      default: prdata=a&b;
    endcase
